#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <wavescale/platform/topology.hpp>
#include <wavescale/workloads/config/options.hpp>

namespace wavescale::platform {

/// What one rank sends another over a run.
struct Exchange {
  int from = 0;
  int to = 0;
  double bytes = 0;
};

struct Placement {
  enum class Kind : std::uint8_t {
    block,   ///< Fills node 0, then node 1.
    cyclic,  ///< Deals the ranks out over as many nodes as `block` would use.
    curve,   ///< As `block`, along a Hilbert curve through a torus or mesh.
    random,  ///< Shuffles all the slots of the machine.
    graph,   ///< Keeps together the ranks that exchange most.
    listed,
  };

  Kind kind = Kind::block;
  std::uint64_t seed = 1;
  std::filesystem::path file;
  /// The node of each rank, as the file lists them.
  std::vector<int> nodes;
  /// For `graph`; its user fills it in.
  std::vector<Exchange> traffic;
};

/// The key `placement`: a kind's name, or `{"file": PATH}`.
Placement read_placement(const Options& options, std::uint64_t seed);

/// The node of each rank. The topology has room for them. Throws InputError for a list that does not fit.
std::vector<int> place_ranks(const Placement& placement, const Topology& topology, int ranks,
                             int ranks_per_node);

/// The same for hosts that have room for so many ranks each. Throws InputError if the ranks do not fit.
std::vector<int> place_on_hosts(const Placement& placement, std::span<const int> slots, int ranks);

}  // namespace wavescale::platform
