#pragma once

#include <wavescale/load/figures.hpp>
#include <wavescale/load/layout.hpp>

namespace wavescale {

/// A region's bound in the units of its values, rounded so that meeting it meets the bound however a user
/// works it out. It is lossless where the tolerance comes to nothing or there is no bound.
TileGoal goal_for(const Settings& settings, const Figures& figures);

/// The same for a region that goes into tiles of the default scheme, which stand in for zerotrees losslessly.
TileGoal tile_goal_for(const Settings& settings, const Figures& figures, const Layout& layout);

}  // namespace wavescale
