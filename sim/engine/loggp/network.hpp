#pragma once

#include <cstdint>
#include <vector>

#include <wavescale/base/pool.hpp>
#include <wavescale/engine/loggp/event.hpp>
#include <wavescale/engine/loggp/loggp.hpp>
#include <wavescale/platform/machine.hpp>

namespace wavescale::loggp {

/// Decides when each message arrives.
///
/// A message occupies every link of its route for its bytes over that link's bandwidth, behind what the link
/// has been given before, and arrives the route's latency after the last of them is through with it. A link
/// is never idle while it has work, so a busy one clears its load at the same time as in SimGrid's model of
/// flows. Without contention the only queues are each rank's own way out of its node and its own way in.
class Network {
 public:
  Network(const Machine& machine, NetworkOptions options);

  /// Transfers are given in order of their start.
  Ticks transfer(int from_rank, int to_rank, std::uint32_t size, Ticks start);

  void anticipate(int from_rank, int to_rank) const {
    prefetch(&endpoints_[static_cast<std::size_t>(from_rank)]);
    prefetch(&endpoints_[static_cast<std::size_t>(to_rank)]);
  }

 private:
  struct alignas(32) Endpoint {
    Ticks out_free_at = 0;
    Ticks in_free_at = 0;
    double ticks_per_byte = 0;
    int node = 0;
  };

  struct LinkKind {
    Ticks latency = 0;
    double ticks_per_byte = 0;
    bool shared = true;
    auto operator<=>(const LinkKind&) const = default;
  };

  struct LinkState {
    Ticks free_at = 0;
    std::uint32_t kind = 0;
  };

  Ticks through_ports(Endpoint& from, Endpoint& to, double bytes, Ticks start) const;
  Ticks through_links(int from_node, int to_node, double bytes, Ticks start);
  template <bool Occupy>
  Ticks arrival_by(const Route& route, double bytes, Ticks start);

  const Topology* topology_;
  NetworkOptions options_;
  /// A SimGrid file has routes within a node too.
  bool own_memory_;
  LinkKind memory_;
  PooledVector<Endpoint> endpoints_;
  std::vector<LinkKind> kinds_;
  PooledVector<LinkState> links_;
  Route route_;
  Route candidate_;
};

}  // namespace wavescale::loggp
