#include <bit>

#include <wavescale/platform/machine.hpp>

namespace wavescale::platform {

namespace {

std::vector<int> slots_of_hosts(const Platform& platform) {
  std::vector<int> slots(
      std::min(platform.hosts.size(), static_cast<std::size_t>(platform.node_limit.value_or(INT32_MAX))));
  for (std::size_t host = 0; host < slots.size(); ++host) {
    slots[host] = platform.hosts[host].ranks;
  }
  return slots;
}

}  // namespace

Machine::Machine(Platform platform, int ranks, const Placement& placement) : platform_(std::move(platform)) {
  if (platform_.hosts.empty()) {
    place_on_nodes(ranks, placement);
  } else {
    node_of_ = place_on_hosts(placement, slots_of_hosts(platform_), ranks);
  }
  // A SimGrid file has routes only between some of its hosts.
  if (!topology_ || !topology_->has_graph()) {
    topology_ = platform_.topology(std::ranges::max(node_of_) + 1);
  }
}

std::vector<double> Machine::slowdowns() const {
  std::vector<double> factors(platform_.hosts.empty() ? 0 : node_of_.size());
  for (std::size_t rank = 0; rank < factors.size(); ++rank) {
    factors[rank] =
        platform_.node.core_speed / platform_.hosts[static_cast<std::size_t>(node_of_[rank])].core_speed;
  }
  return factors;
}

void Machine::place_on_nodes(int ranks, const Placement& placement) {
  const int ranks_per_node = platform_.node.ranks;
  const int nodes =
      placement.nodes.empty() ? (ranks - 1) / ranks_per_node + 1 : std::ranges::max(placement.nodes) + 1;
  topology_ = platform_.topology(std::min(nodes, platform_.node_limit.value_or(nodes)));
  const int available = std::min(topology_->nodes(), platform_.node_limit.value_or(nodes));
  if (nodes > available && !placement.nodes.empty()) {
    throw InputError("placement.file: it names node {}, and {} has nodes 0 to {}", nodes - 1, platform_.name,
                     available - 1);
  }
  if (nodes > available) {
    throw InputError(
        "ranks: {} do not fit on {}, whose {} nodes hold {} each; use at most {}, or a larger platform",
        ranks, platform_.name, available, ranks_per_node, available * ranks_per_node);
  }
  node_of_ = place_ranks(placement, *topology_, ranks, ranks_per_node);
}

const std::optional<CollectiveNetwork>& Machine::network_for(Collective collective) const {
  return collective == Collective::barrier && platform_.barrier_network ? platform_.barrier_network
                                                                        : platform_.collective_network;
}

double Machine::offload_time(Collective collective, std::uint64_t bytes) const {
  const CollectiveNetwork& network = network_for(collective).value();
  const auto levels = static_cast<double>(std::bit_width(static_cast<unsigned>(topology_->nodes()) - 1));
  // Even a broadcast climbs to the top of the tree before it spreads. The bytes stream up and down at once.
  return network.overhead + 2 * levels * network.level_latency +
         static_cast<double>(bytes) / network.bandwidth;
}

}  // namespace wavescale::platform
