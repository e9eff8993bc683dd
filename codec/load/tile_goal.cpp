#include <algorithm>
#include <cmath>
#include <limits>

#include <wavescale/load/tile_goal.hpp>

namespace wavescale {
namespace {

/// Leaves room for the rounding of a sum of squares in any order.
constexpr double rmse_margin = 1 - 1e-7;

double fraction_of_range(double fraction, const Figures& figures) {
  const double range = figures.max.value - figures.min.value;
  if (std::isinf(range)) {
    const double half = fraction * (figures.max.value / 2 - figures.min.value / 2);
    return std::min(std::nextafter(half, 0.0), std::numeric_limits<double>::max() / 2) * 2;
  }
  const double share = fraction * range;
  return share / range > fraction ? std::nextafter(share, 0.0) : share;
}

}  // namespace

TileGoal goal_for(const Settings& settings, const Figures& figures) {
  const auto within = [&](TileGoal::Kind kind, double tolerance) {
    return TileGoal{tolerance > 0 ? kind : TileGoal::Kind::lossless, tolerance, settings.preset};
  };
  const double value = settings.bound.value;
  switch (settings.bound.kind) {
    case Bound::Kind::nrmse:
      return within(TileGoal::Kind::rmse, fraction_of_range(value * rmse_margin, figures));
    case Bound::Kind::max_error:
      return within(TileGoal::Kind::absolute, fraction_of_range(value, figures));
    case Bound::Kind::abs_error:
      return within(TileGoal::Kind::absolute, value);
    case Bound::Kind::rel_error:
      return within(TileGoal::Kind::relative, value);
    default:
      return within(TileGoal::Kind::lossless, 0);
  }
}

TileGoal tile_goal_for(const Settings& settings, const Figures& figures, const Layout& layout) {
  TileGoal goal = settings.scheme == Scheme::ezw ? TileGoal{} : goal_for(settings, figures);
  goal.all_finite = figures.finite_cells == layout.ranks * layout.steps;
  return goal;
}

}  // namespace wavescale
