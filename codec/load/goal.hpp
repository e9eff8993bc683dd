#pragma once

#include <wavescale/load/figures.hpp>
#include <wavescale/load/settings.hpp>

namespace wavescale {

/// A region's bound in the units of its values, rounded so that meeting it meets the bound however a user
/// works it out. It is lossless where the tolerance comes to nothing or there is no bound.
TileGoal goal_for(const Settings& settings, const Figures& figures);

/// The same for a region that goes into tiles of the default scheme, which stand in for zerotrees losslessly.
inline TileGoal tile_goal_for(const Settings& settings, const Figures& figures) {
  return settings.scheme == Scheme::ezw ? TileGoal{} : goal_for(settings, figures);
}

}  // namespace wavescale
