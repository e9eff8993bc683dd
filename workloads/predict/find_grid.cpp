#include <algorithm>
#include <cmath>
#include <numeric>

#include <wavescale/workloads/predict/find_grid.hpp>

namespace wavescale::predict {
namespace {

// In the rules' own measure.
constexpr double axis_cost = 0.5;
constexpr double odd_communicator_cost = 3;
/// Breaks ties.
constexpr double slight = 1e-3;
/// A side may be so many times off.
constexpr double most_distortion = 2.9;

using LogSides = std::array<double, most_axes>;

double distance(const Grid& grid, const LogSides& wanted) {
  double sum = 0;
  for (std::size_t axis = 0; axis < grid.axes; ++axis) {
    sum += std::pow(std::log(grid.sides[axis]) - wanted[axis], 2);
  }
  return sum;
}

/// Equal, but for a tilt: MPI_Dims_create gives the shortest side to the axis that runs fastest.
LogSides even_sides(int ranks, std::size_t axes, bool is_wide) {
  LogSides sides{};
  for (std::size_t axis = 0; axis < axes; ++axis) {
    sides[axis] = std::log(ranks) / static_cast<double>(axes) +
                  (is_wide ? -slight : slight) * static_cast<double>(axis);
  }
  return sides;
}

Grid nearest(std::span<const Grid> grids, const LogSides& wanted) {
  return std::ranges::min(grids, {}, [&](const Grid& grid) { return distance(grid, wanted); });
}

/// It stops counting at `enough`.
double cost_of(const Recording& recording, const Grid& grid, double enough) {
  const std::vector<Peer> sweeps = sweeps_on(grid);
  double cost = axis_cost * static_cast<double>(grid.axes) +
                slight * distance(grid, even_sides(grid.ranks(), grid.axes, false));
  for (const std::vector<int>& members : recording.communicators) {
    cost += axes_of(members, grid)
                ? 0
                : odd_communicator_cost * static_cast<double>(members.size()) / grid.ranks();
  }
  for (const auto& [site, use] : recording.sites) {
    if (trace::sends(site.call) && cost < enough) {
      const double weight = std::log2(1 + use.calls / grid.ranks());
      cost += weight * PeerRules(grid, use.edges(sending), sending, sweeps).cost();
    }
  }
  return cost;
}

Grid simplest(const Recording& recording, std::vector<Grid> grids) {
  std::ranges::stable_sort(
      grids, {}, [](const Grid& grid) { return distance(grid, even_sides(grid.ranks(), grid.axes, false)); });
  Grid best;
  double least = HUGE_VAL;
  for (const Grid& grid : grids) {
    if (const double cost = cost_of(recording, grid, least); cost < least) {
      least = cost;
      best = grid;
    }
  }
  return best;
}

std::vector<Grid> grids_of_any_axes(int ranks) {
  std::vector<Grid> grids = grids_of(ranks, 1);
  for (std::size_t axes = 2; axes <= most_axes; ++axes) {
    std::ranges::copy_if(grids_of(ranks, axes), std::back_inserter(grids), [&](const Grid& grid) {
      return std::ranges::min(std::span(grid.sides).first(axes)) > 1;
    });
  }
  return grids;
}

/// With as few sides of 1 as can be, since a small cube also passes for a butterfly along a line.
std::vector<Grid> fullest_grids(int ranks, std::size_t axes) {
  std::vector<Grid> grids = grids_of(ranks, axes);
  const auto ones_in = [](const Grid& grid) { return std::ranges::count(grid.sides, 1); };
  const auto fewest = ones_in(std::ranges::min(grids, {}, ones_in));
  std::erase_if(grids, [&](const Grid& grid) { return ones_in(grid) > fewest; });
  return grids;
}

/// Each side grows as the power of the ranks that it has grown by so far.
LogSides extrapolated_sides(std::span<const Evidence> evidence, int ranks) {
  const Grid& least = evidence.front().grid;
  const Grid& most = evidence.back().grid;
  LogSides sides{};
  for (std::size_t axis = 0; axis < most.axes; ++axis) {
    const double power = evidence.size() == 1 ? 1 / static_cast<double>(most.axes)
                                              : std::log(1.0 * most.sides[axis] / least.sides[axis]) /
                                                    std::log(1.0 * most.ranks() / least.ranks());
    sides[axis] = std::log(most.sides[axis]) + power * std::log(1.0 * ranks / most.ranks());
  }
  return sides;
}

LogSides wanted_sides(std::span<const Evidence> evidence, int ranks, bool prefers_wide) {
  const std::size_t axes = evidence.back().grid.axes;
  for (const bool is_wide : {prefers_wide, !prefers_wide}) {
    if (std::ranges::all_of(evidence, [&](const Evidence& one) {
          const int own = one.grid.ranks();
          return one.grid == nearest(grids_of(own, axes), even_sides(own, axes, is_wide));
        })) {
      return even_sides(ranks, axes, is_wide);
    }
  }
  return extrapolated_sides(evidence, ranks);
}

}  // namespace

std::vector<Evidence> find_grids(std::span<const std::shared_ptr<const Recording>> recordings,
                                 std::span<const Grid> given) {
  std::vector<Evidence> found(recordings.size());
  std::size_t axes = given.empty() ? 0 : given.front().axes;
  for (std::size_t at = recordings.size(); at-- > 0;) {
    const Recording& recording = *recordings[at];
    const auto named = std::ranges::find(given, recording.ranks(), &Grid::ranks);
    found[at] = {recordings[at],
                 named != given.end()
                     ? *named
                     : simplest(recording, axes == 0 ? grids_of_any_axes(recording.ranks())
                                                     : fullest_grids(recording.ranks(), axes))};
    axes = found[at].grid.axes;
  }
  return found;
}

std::optional<Grid> grow_grid(std::span<const Evidence> evidence, int ranks, bool prefers_wide,
                              const std::function<bool(const Grid&)>& suits) {
  const LogSides wanted = wanted_sides(evidence, ranks, prefers_wide);
  std::vector<Grid> grids = grids_of(ranks, evidence.back().grid.axes);
  std::erase_if(grids, [&](const Grid& grid) {
    return distance(grid, wanted) > std::pow(std::log(most_distortion), 2) || !suits(grid);
  });
  return grids.empty() ? std::nullopt : std::optional(nearest(grids, wanted));
}

}  // namespace wavescale::predict
