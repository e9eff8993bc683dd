#include <algorithm>
#include <array>
#include <cstring>

#include <dlfcn.h>
#include <link.h>

#include <wavescale/probe/loader/program_mpi.hpp>

namespace wavescale::probe {
namespace {

template <typename Function>
Function* function_in(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

const link_map* map_of(void* library) {
  link_map* map = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return map;
}

}  // namespace

/// Python loads it as part of a module, whose symbols are its own, so each library is asked.
void* find_loaded_mpi() {
  for (const link_map* map = map_of(dlopen(nullptr, RTLD_LAZY)); map != nullptr; map = map->l_next) {
    void* const library = dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) {
      continue;
    }
    Dl_info definition{};
    const bool has_mpi = dladdr(dlsym(library, "PMPI_Comm_rank"), &definition) != 0;
    dlclose(library);
    if (has_mpi) {
      return dlopen(definition.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    }
  }
  return nullptr;
}

const char* family_of(void* mpi) {
  // The standard interface of MPI 5 is a third, whichever library offers it.
  int major = -1;
  if (auto* const abi_version = function_in<int(int*, int*)>(mpi, "PMPI_Abi_get_version")) {
    int minor = 0;
    abi_version(&major, &minor);
  }
  if (major > 0 || std::strstr(file_of(mpi), "trampoline") != nullptr) {
    return nullptr;
  }
  if (dlsym(mpi, "ompi_mpi_comm_world") != nullptr) {
    return "openmpi";
  }
  std::array<char, 8192 + 1> version{};  // MPICH's MPI_MAX_LIBRARY_VERSION_STRING
  if (auto* const library_version = function_in<int(char*, int*)>(mpi, "PMPI_Get_library_version")) {
    int length = 0;
    library_version(version.data(), &length);
  }
  // Cray's has MPICH in its name.
  constexpr std::array relatives{"MPICH", "MVAPICH", "Intel(R) MPI", "ParaStation"};
  const auto is_named = [&](const char* name) { return std::strstr(version.data(), name) != nullptr; };
  return std::ranges::any_of(relatives, is_named) ? "mpich" : nullptr;
}

const char* file_of(void* mpi) {
  return map_of(mpi)->l_name;
}

bool was_started(void* mpi) {
  int started = 0;
  if (auto* const initialized = function_in<int(int*)>(mpi, "PMPI_Initialized")) {
    initialized(&started);
  }
  return started != 0;
}

}  // namespace wavescale::probe
