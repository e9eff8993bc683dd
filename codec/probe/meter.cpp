#include <algorithm>

#ifdef WAVESCALE_PAPI_LIBRARY
#include <dlfcn.h>
#include <papi.h>
#endif

#include <wavescale/base/error.hpp>
#include <wavescale/probe/meter.hpp>

namespace wavescale::probe {

#ifdef WAVESCALE_PAPI_LIBRARY

namespace {

/// Loading PAPI takes milliseconds, and few recordings need it. Throws Error.
void* papi_library() {
  static void* const library = dlopen(WAVESCALE_PAPI_LIBRARY, RTLD_LAZY);
  if (library == nullptr) {
    throw Error("cannot load {}", WAVESCALE_PAPI_LIBRARY);
  }
  return library;
}

}  // namespace

#define WAVESCALE_PAPI(function) reinterpret_cast<decltype(&(function))>(dlsym(papi_library(), #function))

void Meter::start_counting(std::span<const std::string> events) {
  const auto check = [&](int status, std::string_view what) {
    if (status < PAPI_OK) {
      stop_counting();
      const char* reason = WAVESCALE_PAPI(PAPI_strerror)(status);
      throw Error("PAPI cannot count {}: {}", what, reason ? reason : "unknown error");
    }
  };
  check(WAVESCALE_PAPI(PAPI_library_init)(PAPI_VER_CURRENT), "anything");
  check(WAVESCALE_PAPI(PAPI_create_eventset)(&event_set_), "anything");
  for (const std::string& event : events) {
    check(WAVESCALE_PAPI(PAPI_add_named_event)(event_set_, event.c_str()), event);
  }
  check(WAVESCALE_PAPI(PAPI_start)(event_set_), "these events together");
  counted_thread_ = std::this_thread::get_id();
}

void Meter::stop_counting() {
  if (event_set_ != no_event_set) {
    WAVESCALE_PAPI(PAPI_stop)(event_set_, nullptr);
    WAVESCALE_PAPI(PAPI_cleanup_eventset)(event_set_);
    WAVESCALE_PAPI(PAPI_destroy_eventset)(&event_set_);
    event_set_ = no_event_set;
  }
}

void Meter::read_events(Amounts& amounts) const {
  static const auto read = WAVESCALE_PAPI(PAPI_read);
  std::array<long long, max_hardware_events> counts{};
  if (std::this_thread::get_id() == counted_thread_ && read(event_set_, counts.data()) == PAPI_OK) {
    std::ranges::copy(counts, amounts.begin() + 1);
  }
}

#else

void Meter::start_counting(std::span<const std::string> /*events*/) {
  throw Error("this probe was built without PAPI");
}
void Meter::stop_counting() {}
void Meter::read_events(Amounts& /*amounts*/) const {}

#endif

}  // namespace wavescale::probe
