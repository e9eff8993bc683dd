#include <map>

#include <wavescale/engine/loggp/network.hpp>

namespace wavescale::loggp {
namespace {

Ticks time_for(double bytes, double ticks_per_byte) {
  return rounded_ticks(bytes * ticks_per_byte);
}

}  // namespace

Network::Network(const Machine& machine, NetworkOptions options)
    : topology_(&machine.topology()),
      options_(options),
      own_memory_(topology_->has_graph()),
      memory_{to_ticks(machine.platform().node.memory.latency),
              ticks_per_second / machine.platform().node.memory.bandwidth} {
  endpoints_.reserve(static_cast<std::size_t>(machine.ranks()));
  for (int rank = 0; rank < machine.ranks(); ++rank) {
    const int node = machine.node_of(rank);
    endpoints_.push_back(
        {.ticks_per_byte = ticks_per_second / topology_->node_bandwidth(node), .node = node});
  }
  if (!options.contention) {
    return;
  }
  links_.resize(topology_->link_ids());
  std::map<LinkKind, std::uint32_t> kind_ids;
  topology_->for_each_link([&](const Link& link) {
    const LinkKind kind{to_ticks(link.cost.latency), ticks_per_second / link.cost.bandwidth, link.shared};
    const auto [entry, is_new] = kind_ids.try_emplace(kind, kinds_.size());
    if (is_new) {
      kinds_.push_back(kind);
    }
    links_[link.id].kind = entry->second;
  });
}

Ticks Network::transfer(int from_rank, int to_rank, std::uint32_t size, Ticks start) {
  Endpoint& from = endpoints_[static_cast<std::size_t>(from_rank)];
  Endpoint& to = endpoints_[static_cast<std::size_t>(to_rank)];
  const auto bytes = static_cast<double>(size + envelope_bytes);
  if (from.node == to.node && own_memory_) {
    return checked(start + memory_.latency + time_for(bytes, memory_.ticks_per_byte));
  }
  return checked(options_.contention ? through_links(from.node, to.node, bytes, start)
                                     : through_ports(from, to, bytes, start));
}

Ticks Network::through_ports(Endpoint& from, Endpoint& to, double bytes, Ticks start) const {
  const LinkCost path = topology_->path_cost(from.node, to.node);
  from.out_free_at = std::max(from.out_free_at, start) + time_for(bytes, from.ticks_per_byte);
  to.in_free_at = std::max(to.in_free_at, start) + time_for(bytes, to.ticks_per_byte);
  const Ticks alone = start + time_for(bytes, ticks_per_second / path.bandwidth);
  return std::max({alone, from.out_free_at, to.in_free_at}) + to_ticks(path.latency);
}

template <bool Occupy>
Ticks Network::arrival_by(const Route& route, double bytes, Ticks start) {
  Ticks latency = 0;
  Ticks through = start;
  for (const LinkId id : route) {
    LinkState& link = links_[id];
    const LinkKind& kind = kinds_[link.kind];
    const Ticks done = std::max(link.free_at, start) + time_for(bytes, kind.ticks_per_byte);
    if (Occupy && kind.shared) {
      link.free_at = done;
    }
    through = std::max(through, done);
    latency += kind.latency;
  }
  return through + latency;
}

Ticks Network::through_links(int from_node, int to_node, double bytes, Ticks start) {
  topology_->find_route(from_node, to_node, 0, route_);
  if (options_.routing == Routing::adaptive) {
    Ticks earliest = arrival_by<false>(route_, bytes, start);
    for (int choice = 1; choice < topology_->route_choices(); ++choice) {
      topology_->find_route(from_node, to_node, choice, candidate_);
      if (const Ticks arrival = arrival_by<false>(candidate_, bytes, start); arrival < earliest) {
        earliest = arrival;
        route_.swap(candidate_);
      }
    }
  }
  return arrival_by<true>(route_, bytes, start);
}

}  // namespace wavescale::loggp
