// One file defines each kind of topology, and the reader of its keys.
#pragma once

#include <wavescale/platform/topology.hpp>
#include <wavescale/workloads/config/options.hpp>

namespace wavescale::platform {

inline constexpr int max_nodes = 1 << 26;
inline constexpr Limits latency_limits{0, 3600};
inline constexpr Limits bandwidth_limits{.min = 1};

/// The keys `latency` and `bandwidth`.
inline LinkCost read_link_cost(const Options& options) {
  return {options.quantity("latency", Dimension::time, latency_limits),
          options.quantity("bandwidth", Dimension::bandwidth, bandwidth_limits)};
}

TopologyBuilder read_torus(const Options& options);
TopologyBuilder read_mesh(const Options& options);
/// A torus or mesh with the links of `grid`. Throws InputError if that is neither.
std::shared_ptr<const Topology> with_sides(const Topology& grid, std::vector<int> sides);
TopologyBuilder read_fat_tree(const Options& options);
TopologyBuilder read_dragonfly(const Options& options);
TopologyBuilder read_dragonfly_plus(const Options& options);
TopologyBuilder read_graph(const Options& options);

}  // namespace wavescale::platform
