#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <wavescale/probe/call_table.hpp>

namespace wavescale::probe {

enum class Role : std::uint8_t {
  passes,      ///< Returns without waiting for another rank, so the region goes on around it.
  waits,       ///< Can wait for another rank, and so ends a region.
  collective,  ///< Waits, and on MPI_COMM_WORLD may end a step. Its last parameter is its communicator.
};

#define WAVESCALE_OWN_CALLS(X) X(Init, 2, waits, ) X(Finalize, 0, waits, ) X(Pcontrol, 1, waits, )
#define WAVESCALE_ALL_CALLS(X) \
  WAVESCALE_OWN_CALLS(X)       \
  WAVESCALE_MPI3_CALLS(X) WAVESCALE_MPI3_TEXT_CALLS(X) WAVESCALE_MPI4_CALLS(X) WAVESCALE_LARGE_COUNT_CALLS(X)

#define WAVESCALE_ENUMERATOR(name, ...) name,
enum class Call : std::uint16_t { step, WAVESCALE_ALL_CALLS(WAVESCALE_ENUMERATOR) };
#undef WAVESCALE_ENUMERATOR

struct CallInfo {
  std::string_view name;
  Role role;
};

#define WAVESCALE_INFO(name, parameters, role, ...) {"MPI_" #name, Role::role},
inline constexpr auto all_calls =
    std::to_array<CallInfo>({{"wavescale_step", Role::waits}, WAVESCALE_ALL_CALLS(WAVESCALE_INFO)});
#undef WAVESCALE_INFO

constexpr const CallInfo& info_of(Call call) {
  return all_calls[static_cast<std::size_t>(call)];
}

}  // namespace wavescale::probe
