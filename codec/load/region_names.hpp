// A region's name says what its values are, so an archive needs no other file to be understood.
#pragma once

#include <string_view>

namespace wavescale {

/// Seconds inside MPI. They are mostly waiting, so the ranks with the most are those with the least work.
inline constexpr std::string_view mpi_prefix = "mpi:";
/// A program's or the hardware's counter.
inline constexpr std::string_view counter_prefix = "count:";

constexpr bool is_work_region(std::string_view name) {
  return !name.starts_with(mpi_prefix) && !name.starts_with(counter_prefix);
}

}  // namespace wavescale
