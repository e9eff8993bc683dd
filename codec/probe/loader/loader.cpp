// What is preloaded. It needs only the C library, so it brings nothing into the process that the program
// would have found elsewhere. At the first MPI call it sees which MPI the program has, opens the probe for
// that, and from then on passes each call to the probe, or else straight to MPI.
#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <wavescale/probe/call_table.hpp>
#include <wavescale/probe/loader/program_mpi.hpp>
#include <wavescale/probe/mpi/parameters.hpp>

namespace wavescale::probe {
namespace {

constinit std::atomic<void*> wrappers = nullptr;
constinit std::atomic<bool> saw_init = false;
constinit pid_t own_process = 0;

/// From one rank, where the launcher says which is first.
void explain(const char* cause, const char* detail) {
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const char* rank = std::getenv(variable)) {
      if (std::strcmp(rank, "0") != 0) {
        return;
      }
      break;
    }
  }
  std::fprintf(stderr, "wavescale: nothing is recorded: %s%s\n", cause, detail);
}

/// dlsym goes by its caller's place, so it must not be the last call here.
void* find_next(const char* name) {
  void* const definition = dlsym(RTLD_NEXT, name);
  if (definition == nullptr) {
    std::fprintf(stderr, "wavescale: the program calls %s, which its MPI lacks\n", name);
    std::abort();
  }
  return definition;
}

void open_wrappers() {
  void* const mpi = find_loaded_mpi();
  if (mpi == nullptr) {
    return;
  }
  dlopen(file_of(mpi), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  const char* const known = family_of(mpi);
  const char* const family = known != nullptr ? known : std::getenv("WAVESCALE_MPI");
  if (family == nullptr) {
    explain("the probe needs the binary interface of Open MPI or of MPICH; --mpi may name the one of ",
            file_of(mpi));
    return;
  }
  Dl_info own{};
  dladdr(&own_process, &own);
  const char* const slash = std::strrchr(own.dli_fname, '/');
  std::array<char, PATH_MAX> file{};
  std::snprintf(file.data(), file.size(), "%.*swavescale-wrappers-%s.so",
                static_cast<int>(slash ? slash + 1 - own.dli_fname : 0), own.dli_fname, family);
  void* const opened = dlopen(file.data(), RTLD_NOW);
  if (opened == nullptr) {
    explain("cannot open the probe for this MPI: ", dlerror());
    return;
  }
  *static_cast<decltype(&find_next)*>(dlsym(opened, "wavescale_find_next")) = find_next;
  wrappers = opened;
}

[[gnu::noinline]] void* find_target(const char* name) {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_wrappers);
  if (std::strstr(name, "MPI_Init") != nullptr) {
    saw_init = true;
  }
  void* const wrapper = wrappers ? dlsym(wrappers, name) : nullptr;
  return wrapper != nullptr ? wrapper : find_next(name);
}

void* target_of(std::atomic<void*>& known, const char* name) {
  void* const target = known.load(std::memory_order_acquire);
  return target != nullptr ? target : known = find_target(name);
}

/// Null until the probe is open.
void* mark_of(std::atomic<void*>& known, const char* name) {
  return wrappers ? target_of(known, name) : nullptr;
}

[[gnu::constructor]] void note_process() {
  own_process = getpid();
}

[[gnu::destructor]] void explain_silence() {
  void* const mpi = saw_init || getpid() != own_process ? nullptr : find_loaded_mpi();
  if (mpi != nullptr && was_started(mpi)) {
    explain(
        "the program looked up MPI's functions in the library itself, with dlsym, and so passed the probe "
        "by: ",
        file_of(mpi));
  } else if (mpi != nullptr && wrappers) {
    explain("the program never called MPI_Init, as when it uses only sessions", "");
  }
}

}  // namespace
}  // namespace wavescale::probe

// Every argument of these calls fits a machine word, in either family. Each ends in a jump, which leaves the
// program as the wrapper's caller.
#define WAVESCALE_WORD(unused, index) std::intptr_t a##index
#define WAVESCALE_FORWARD(symbol, parameters)                                                           \
  extern "C" [[gnu::visibility("default")]] int symbol(WAVESCALE_LIST_##parameters(WAVESCALE_WORD, )) { \
    static constinit std::atomic<void*> known = nullptr;                                                \
    return reinterpret_cast<decltype(&(symbol))>(wavescale::probe::target_of(known, #symbol))(          \
        WAVESCALE_ARGUMENTS(parameters));                                                               \
  }
#define WAVESCALE_FORWARD_BOTH(name, parameters, ...) \
  WAVESCALE_FORWARD(MPI_##name, parameters) WAVESCALE_FORWARD(PMPI_##name, parameters)
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments bring their own.
#define WAVESCALE_FORWARD_MARK(symbol, parameters, arguments)           \
  extern "C" [[gnu::visibility("default")]] void symbol parameters {    \
    static constinit std::atomic<void*> known = nullptr;                \
    if (void* const mark = wavescale::probe::mark_of(known, #symbol)) { \
      reinterpret_cast<decltype(&(symbol))>(mark) arguments;            \
    }                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTBEGIN(readability-identifier-naming): the names are MPI's and Fortran's.
// clang-format off
WAVESCALE_FORWARD_BOTH(Init, 2)
WAVESCALE_FORWARD_BOTH(Init_thread, 4)
WAVESCALE_FORWARD_BOTH(Finalize, 0)
WAVESCALE_FORWARD_BOTH(Pcontrol, 1)
WAVESCALE_MPI3_CALLS(WAVESCALE_FORWARD_BOTH)
WAVESCALE_MPI3_TEXT_CALLS(WAVESCALE_FORWARD_BOTH)
WAVESCALE_MPI4_CALLS(WAVESCALE_FORWARD_BOTH)
WAVESCALE_LARGE_COUNT_CALLS(WAVESCALE_FORWARD_BOTH)

WAVESCALE_FORWARD_MARK(wavescale_step, (), ())
WAVESCALE_FORWARD_MARK(wavescale_begin, (const char* region), (region))
WAVESCALE_FORWARD_MARK(wavescale_end, (), ())
WAVESCALE_FORWARD_MARK(wavescale_count, (const char* counter, double amount), (counter, amount))
WAVESCALE_FORWARD_MARK(wavescale_step_, (), ())
WAVESCALE_FORWARD_MARK(wavescale_begin_, (const char* region, std::size_t length), (region, length))
WAVESCALE_FORWARD_MARK(wavescale_end_, (), ())
WAVESCALE_FORWARD_MARK(wavescale_count_, (const char* counter, const double* amount, std::size_t length), (counter, amount, length))
// clang-format on
// NOLINTEND(readability-identifier-naming)
