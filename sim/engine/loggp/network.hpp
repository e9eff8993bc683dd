#pragma once

#include <cstdint>
#include <vector>

#include <wavescale/base/pool.hpp>
#include <wavescale/engine/loggp/event.hpp>
#include <wavescale/engine/loggp/loggp.hpp>
#include <wavescale/platform/machine.hpp>

namespace wavescale::loggp {

/// How a transfer's time came about.
struct Passage {
  struct Queue {
    std::uint64_t id = 0;
    bool waited = false;
    Ticks done = 0;
  };

  /// None within a node.
  std::vector<Queue> queues;
  /// When all were through with it. The rest is the network's latency.
  Ticks through = 0;
  /// What its bytes take with nobody else on the route.
  Ticks alone = 0;
};

/// Decides when each message arrives.
///
/// A message occupies every link of its route for its bytes over that link's bandwidth, behind what the link
/// has been given before, and arrives the route's latency after the last of them is through with it. A link
/// is never idle while it has work, so a busy one clears its load at the same time as in SimGrid's model of
/// flows. Without contention the only queues are each rank's own way out of its node and its own way in.
class Network {
 public:
  /// With `explained`, each transfer leaves its Passage there.
  Network(const Machine& machine, NetworkOptions options, Passage* explained = nullptr);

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
    /// After the receive gap.
    Ticks next_arrival_at = 0;
    std::uint32_t kind = 0;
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

  /// A message on its way. Its time on a link is `fixed`, and `bytes` times the link's time for one.
  struct Load {
    Ticks start = 0;
    double bytes = 0;
    double fixed = 0;

    Ticks time_at(double ticks_per_byte) const { return rounded_ticks(bytes * ticks_per_byte + fixed); }
  };

  struct Way {
    Ticks through = 0;
    Ticks alone = 0;
    Ticks latency = 0;
  };

  enum class Port : std::uint8_t { none, out, in, gap };

  Ticks queue_at(Ticks& free_at, const Load& load, Ticks duration, Port port, std::uint32_t number);
  Way through_ports(int from_rank, int to_rank, const Load& load);
  Way through_links(int from_node, int to_node, const Load& load);
  template <bool Occupy>
  Way follow(const Route& route, const Load& load);

  const Topology* topology_;
  const std::vector<Protocol>* protocols_;
  NetworkOptions options_;
  Passage* explained_;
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
