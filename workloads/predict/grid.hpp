// Ranks as a grid, whose first axis runs fastest.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wavescale::predict {

inline constexpr std::size_t most_axes = 4;

using Place = std::array<int, most_axes>;

/// A bit for each axis. The ranks that differ from one only along them are its row, its plane, or all.
using Axes = unsigned;

constexpr bool has_axis(Axes axes, std::size_t axis) {
  return (axes >> axis & 1U) != 0;
}

struct Grid {
  Place sides{1, 1, 1, 1};
  std::size_t axes = 1;

  int ranks() const { return size(whole()); }
  Axes whole() const { return (1U << axes) - 1; }
  /// Each single axis, and then all together.
  std::vector<Axes> lines() const;

  Place place_of(int rank) const { return with_index(whole(), {}, rank); }
  int rank_at(const Place& place) const { return index(whole(), place); }
  /// Along which two ranks differ.
  Axes between(int one, int other) const;

  // The ranks along some axes, in their order.
  int size(Axes along) const;
  int index(Axes along, const Place& place) const;
  Place with_index(Axes along, Place place, int index) const;

  /// Such as "4x8x8".
  std::string text() const;
  bool operator==(const Grid&) const = default;
};

/// All with so many ranks and axes.
std::vector<Grid> grids_of(int ranks, std::size_t axes);

/// Throws InputError.
Grid parse_grid(std::string_view text);

/// How often a loop turns, by the number of ranks along some axes.
struct Turns {
  enum class Kind : std::uint8_t { each, each_other, doublings };

  Kind kind = Kind::each;
  Axes axes = 0;

  int on(const Grid& grid) const;
  auto operator<=>(const Turns&) const = default;
};

/// Those along each of the grid's lines.
std::vector<Turns> turns_on(const Grid& grid);

}  // namespace wavescale::predict
