// The grids of the recordings, and of a larger run.
#pragma once

#include <functional>

#include <wavescale/workloads/predict/recording.hpp>

namespace wavescale::predict {

/// The recordings are in order of their ranks. The grid of each is the one among `given` with as many, or
/// else that on which its peers and communicators have the simplest rules. All have as many axes.
std::vector<Evidence> find_grids(std::span<const std::shared_ptr<const Recording>> recordings,
                                 std::span<const Grid> given);

/// Of those that `suits`, the nearest to how the recorded grids grow. None if all are far from that.
std::optional<Grid> grow_grid(std::span<const Evidence> evidence, int ranks, bool prefers_wide,
                              const std::function<bool(const Grid&)>& suits);

}  // namespace wavescale::predict
