// Rules that give a rank its peer on a grid of any size.
#pragma once

#include <span>
#include <utility>

#include <wavescale/workloads/predict/grid.hpp>

namespace wavescale::predict {

// A call has two sides.
inline constexpr std::size_t sending = 0;
inline constexpr std::size_t receiving = 1;

enum class Move : std::uint8_t {
  none,
  /// Round the grid's ends. A rank at a wall lacks the call instead.
  offset,
  /// Rows for columns. Where one side is k times the other, in blocks of k ranks.
  transpose,

  // These change the rank's index along some axes.
  first,
  last,
  opposite,
  mirror,
  /// Exclusive or with `amount`.
  flip,

  // These are sweeps, which have another peer in each turn of a loop.
  each,
  each_other,
  // From the distance `amount` on.
  ahead,
  behind,
  pairwise,
  // Butterflies, and dissemination.
  flip_upwards,
  flip_downwards,
  double_ahead,
  double_behind,
};

struct Peer {
  Move move = Move::none;
  /// For an offset, the axes of two ranks, on which ahead cannot be told from behind. They pair up.
  Axes axes = 0;
  int amount = 0;
  Place offset{};

  bool sweeps() const { return move >= Move::each; }
  /// Of a sweep.
  Turns turns() const;
  /// Whether every rank has such a peer there.
  bool fits(const Grid& grid) const;
  /// On a grid that it fits.
  int rank_from(const Grid& grid, const Place& place, int turn = 0) const;

  auto operator<=>(const Peer&) const = default;
};

/// Those that the grid is large enough to show, the plainest first.
std::vector<Peer> sweeps_on(const Grid& grid);

/// A rank and its peer.
using Edge = std::pair<int, int>;

/// Whether the sweep's peers of a rank are among these edges, which are sorted.
bool covers(std::span<const Edge> edges, const Grid& grid, int rank, const Peer& sweep);

/// The fewest and simplest rules for the peers of one call in a program.
class PeerRules {
 public:
  /// The edges are sorted, and differ.
  PeerRules(const Grid& grid, std::vector<Edge> edges, std::size_t side, std::span<const Peer> sweeps = {});
  /// Offsets alone.
  PeerRules(const Grid& grid, std::size_t side) : grid_(grid), side_(side) {}

  /// About 1 for each rule.
  double cost() const { return cost_; }
  /// Never a sweep.
  Peer of(Edge edge) const;

 private:
  Peer offset_of(Edge edge) const;
  double cost_of_offsets(std::span<const Edge> edges) const;
  std::vector<Edge> without(std::span<const Edge> edges, const Peer& rule) const;

  Grid grid_;
  std::size_t side_;
  std::vector<Peer> special_;
  double cost_ = 0;
};

}  // namespace wavescale::predict
