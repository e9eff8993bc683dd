#include <algorithm>

#ifdef WAVESCALE_HAS_PAPI
#include <papi.h>
#endif

#include <wavescale/base/error.hpp>
#include <wavescale/probe/meter.hpp>

namespace wavescale::probe {

#ifdef WAVESCALE_HAS_PAPI

void Meter::start_counting(std::span<const std::string> events) {
  const auto check = [&](int status, std::string_view what) {
    if (status < PAPI_OK) {
      stop_counting();
      const char* reason = PAPI_strerror(status);
      throw Error("PAPI cannot count {}: {}", what, reason ? reason : "unknown error");
    }
  };
  check(PAPI_library_init(PAPI_VER_CURRENT), "anything");
  check(PAPI_create_eventset(&event_set_), "anything");
  for (const std::string& event : events) {
    check(PAPI_add_named_event(event_set_, event.c_str()), event);
  }
  check(PAPI_start(event_set_), "these events together");
  counted_thread_ = std::this_thread::get_id();
}

void Meter::stop_counting() {
  if (event_set_ != no_event_set) {
    PAPI_stop(event_set_, nullptr);
    PAPI_cleanup_eventset(event_set_);
    PAPI_destroy_eventset(&event_set_);
    event_set_ = no_event_set;
  }
}

void Meter::read_events(Amounts& amounts) const {
  std::array<long long, max_hardware_events> counts{};
  if (std::this_thread::get_id() == counted_thread_ && PAPI_read(event_set_, counts.data()) == PAPI_OK) {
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
