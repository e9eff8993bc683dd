// Ranks that make the same calls, by their place: corners, edges, faces and the inside, even and odd, and the
// root.
#pragma once

#include <wavescale/workloads/predict/script.hpp>

namespace wavescale::predict {

struct Classes {
  /// On each axis, so many ranks at either end differ, and those between repeat with a period.
  Place walls{};
  Place periods{1, 1, 1, 1};
  /// Whether ranks that are their own transpose differ.
  bool diagonal = false;
  /// Of an irregular program: the whole recording is repeated, root and all.
  bool tiles = false;

  static constexpr std::int64_t root = -1;

  int along(std::size_t axis, int side, int coordinate) const;
  std::int64_t of(const Grid& grid, int rank) const;
  /// Whether both grids end in the same part of each period.
  bool carry_over(const Grid& from, const Grid& to) const;
};

/// For each class, its ranks. The root stands in for a class that has none.
using Members = std::map<std::int64_t, std::vector<int>>;

Members members_of(const Classes& classes, const Grid& grid);

struct Regularity {
  Classes classes;
  /// Exchanges that differ within a class, or whose sends and receives do not meet on a larger grid.
  std::vector<std::uint32_t> unexplained;
  /// Those that meet only without their tags, as when a tag is a rank.
  std::vector<std::uint32_t> untagged;
};

/// The coarsest classes that leave the fewest calls unexplained. `calls` are those of each exchange.
Regularity find_classes(const Scripts& scripts, const Grid& grid, std::span<const double> calls);
Regularity as_tiles(const Scripts& scripts, const Grid& grid);

}  // namespace wavescale::predict
