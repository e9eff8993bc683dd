#include <algorithm>
#include <numeric>

#include <wavescale/comm/collectives.hpp>
#include <wavescale/workloads/replay/algorithms.hpp>

namespace wavescale::replay {
namespace {

using trace::Call;

constexpr int tag = collective_tag;

std::vector<std::uint64_t> bytes_from_root(const trace::Side& side, int root) {
  std::vector<std::uint64_t> bytes;
  bytes.reserve(side.counts.size());
  for (const std::int64_t count : side.counts) {
    bytes.push_back(static_cast<std::uint64_t>(count * side.type_bytes));
  }
  std::ranges::rotate(bytes, bytes.begin() + (bytes.empty() || !side.peers.empty() ? 0 : root));
  return bytes;
}

int ahead(const Comm& comm, int distance) {
  return (comm.rank() + distance) % comm.size();
}
int behind(const Comm& comm, int distance) {
  return (comm.rank() + comm.size() - distance) % comm.size();
}

Task<> shift(Comm& comm, int distance, std::uint64_t sent, std::uint64_t received) {
  Request both;
  co_await comm.irecv(behind(comm, distance), tag, Incoming::sized(received), both);
  co_await comm.isend(ahead(comm, distance), tag, Outgoing::sized(sent), both);
  co_await comm.wait(both);
}

/// Members `first` up to `end`, but for this one.
struct Members {
  int first = 0;
  int end = 0;
};

/// Posts every receive and then every send, and waits for them all.
Task<> all_at_once(Comm& comm, const Blocks& blocks, Members sources, Members destinations,
                   bool skip_empty = false) {
  Request all;
  for (int member = sources.first; member < sources.end; ++member) {
    if (member != comm.rank() && (!skip_empty || blocks.from(member) > 0)) {
      co_await comm.irecv(member, tag, Incoming::sized(blocks.from(member)), all);
    }
  }
  for (int member = destinations.first; member < destinations.end; ++member) {
    if (member != comm.rank() && (!skip_empty || blocks.to(member) > 0)) {
      co_await comm.isend(member, tag, Outgoing::sized(blocks.to(member)), all);
    }
  }
  co_await comm.wait(all);
}

Task<> linear_to_root(Comm& comm, const Blocks& blocks) {
  const Blocks own{blocks.bytes};
  co_await all_at_once(comm, comm.rank() == 0 ? blocks : own, {0, comm.rank() == 0 ? comm.size() : 0},
                       {0, 1});
}

Task<> linear_from_root(Comm& comm, const Blocks& blocks) {
  const Blocks own{blocks.bytes};
  co_await all_at_once(comm, comm.rank() == 0 ? blocks : own, {0, 1},
                       {0, comm.rank() == 0 ? comm.size() : 0});
}

Task<> linear_exchange(Comm& comm, const Blocks& blocks) {
  return all_at_once(comm, blocks, {0, comm.size()}, {0, comm.size()});
}

Task<> sparse_exchange(Comm& comm, const Blocks& blocks) {
  return all_at_once(comm, blocks, {0, comm.size()}, {0, comm.size()}, true);
}

Task<> linear_scan(Comm& comm, const Blocks& blocks) {
  return all_at_once(comm, blocks, {0, comm.rank()}, {comm.rank(), comm.size()});
}

Task<> linear_barrier(Comm& comm, const Blocks& /*blocks*/) {
  const Blocks nothing;
  co_await linear_to_root(comm, nothing);
  co_await linear_from_root(comm, nothing);
}

Task<> linear_allgather(Comm& comm, const Blocks& blocks) {
  const Blocks own_to_all{.bytes = blocks.from(comm.rank()), .received = blocks.received};
  co_await linear_exchange(comm, own_to_all);
}

Task<> binomial_broadcast(Comm& comm, const Blocks& blocks) {
  co_await broadcast(comm, Sized{blocks.bytes});
}

Task<> binomial_reduce(Comm& comm, const Blocks& blocks) {
  co_await reduce(comm, Sized{blocks.bytes}, [](Sized left, Sized /*right*/) { return left; });
}

Task<> binomial_scatter(Comm& comm, const Blocks& blocks) {
  const int span = binomial_span(comm.rank(), comm.size());
  const auto subtree_bytes = [&](int first, int width) {
    return blocks.bytes * static_cast<std::uint64_t>(std::min(width, comm.size() - first));
  };
  if (comm.rank() != 0) {
    co_await comm.recv(comm.rank() - span, tag, Incoming::sized(subtree_bytes(comm.rank(), span)));
  }
  for (int step = span / 2; step > 0; step /= 2) {
    if (const int child = comm.rank() + step; child < comm.size()) {
      co_await comm.send(child, tag, Outgoing::sized(subtree_bytes(child, step)));
    }
  }
}

Task<> reduce_then_broadcast(Comm& comm, const Blocks& blocks) {
  co_await linear_to_root(comm, blocks);
  co_await binomial_broadcast(comm, blocks);
}

Task<> reduce_then_scatter(Comm& comm, const Blocks& blocks) {
  const Blocks whole{blocks.received.empty() ? blocks.bytes * static_cast<std::uint64_t>(comm.size())
                                             : std::reduce(blocks.received.begin(), blocks.received.end())};
  const Blocks parts{.bytes = blocks.from(comm.rank()), .sent = blocks.received};
  co_await linear_to_root(comm, whole);
  co_await linear_from_root(comm, parts);
}

Task<> doubling_scan(Comm& comm, const Blocks& blocks) {
  for (int distance = 1; distance < comm.size(); distance *= 2) {
    const int source = comm.rank() - distance;
    const int destination = comm.rank() + distance;
    co_await all_at_once(comm, blocks, {std::max(source, 0), source + 1},
                         {destination, std::min(destination + 1, comm.size())});
  }
}

/// Each round passes on all that has come so far (Bruck et al., 1997).
Task<> bruck_allgather(Comm& comm, const Blocks& blocks) {
  for (int distance = 1; distance < comm.size(); distance *= 2) {
    const std::uint64_t bytes =
        blocks.bytes * static_cast<std::uint64_t>(std::min(distance, comm.size() - distance));
    co_await shift(comm, distance, bytes, bytes);
  }
}

Task<> ring_allgather(Comm& comm, const Blocks& blocks) {
  for (int round = 0; round + 1 < comm.size(); ++round) {
    co_await shift(comm, 1, blocks.from(behind(comm, round)), blocks.from(behind(comm, round + 1)));
  }
}

Task<> pairwise_reduce_scatter(Comm& comm, const Blocks& blocks) {
  for (int distance = 1; distance < comm.size(); ++distance) {
    co_await shift(comm, distance, blocks.from(ahead(comm, distance)), blocks.from(comm.rank()));
  }
}

/// Two edges between the same ranks may be listed in opposite orders, so a receive has room for any of them.
Task<> neighbour_exchange(Comm& comm, const Blocks& blocks) {
  const std::uint64_t room = blocks.received.empty() ? 0 : std::ranges::max(blocks.received);
  Request all;
  for (const int source : blocks.sources) {
    if (source != trace::no_peer) {
      co_await comm.irecv(source, tag, Incoming::sized(room), all);
    }
  }
  for (std::size_t at = 0; at < blocks.destinations.size(); ++at) {
    if (blocks.destinations[at] != trace::no_peer) {
      co_await comm.isend(blocks.destinations[at], tag, Outgoing::sized(blocks.sent[at]), all);
    }
  }
  co_await comm.wait(all);
}

Algorithm choose_tree(Call call) {
  switch (call) {
    case Call::bcast:
      return [](Comm& comm, const Blocks& blocks) { return broadcast_bytes(comm, blocks.bytes); };
    case Call::reduce:
      return binomial_reduce;
    case Call::allreduce:
      return [](Comm& comm, const Blocks& blocks) { return allreduce_bytes(comm, blocks.bytes); };
    case Call::scan:
    case Call::exscan:
      return doubling_scan;
    case Call::gather:
      return [](Comm& comm, const Blocks& blocks) { return gather(comm, blocks.bytes); };
    case Call::scatter:
      return binomial_scatter;
    case Call::allgather:
      return bruck_allgather;
    case Call::alltoall:
      return [](Comm& comm, const Blocks& blocks) { return alltoall(comm, blocks.bytes); };
    case Call::reduce_scatter_block:
    case Call::reduce_scatter:
      return pairwise_reduce_scatter;
    case Call::gatherv:
      return linear_to_root;
    case Call::scatterv:
      return linear_from_root;
    case Call::allgatherv:
      return ring_allgather;
    case Call::alltoallv:
      return sparse_exchange;
    case Call::neighbor_exchange:
      return neighbour_exchange;
    default:
      return [](Comm& comm, const Blocks& /*blocks*/) { return barrier(comm); };
  }
}

Algorithm choose_simgrid(Call call) {
  switch (call) {
    case Call::barrier:
    case Call::comm_create:
      return linear_barrier;
    case Call::bcast:
      return binomial_broadcast;
    case Call::reduce:
    case Call::gather:
      return linear_to_root;
    case Call::allreduce:
      return reduce_then_broadcast;
    case Call::scan:
    case Call::exscan:
      return linear_scan;
    case Call::scatter:
      return linear_from_root;
    case Call::allgather:
    case Call::allgatherv:
      return linear_allgather;
    case Call::alltoall:
    case Call::alltoallv:
      return linear_exchange;
    case Call::reduce_scatter_block:
    case Call::reduce_scatter:
      return reduce_then_scatter;
    default:
      return choose_tree(call);
  }
}

}  // namespace

const std::array<Algorithms, 2> algorithm_sets{{{"tree", choose_tree}, {"simgrid", choose_simgrid}}};

bool starts_all_pairs(const Algorithms& algorithms, Call call) {
  const Algorithm chosen = algorithms.choose(call);
  return chosen == linear_exchange || chosen == linear_allgather || chosen == linear_scan;
}

Blocks blocks_of(const trace::Event& event) {
  return {(event.call == Call::scatterv ? event.recv : event.send).bytes(),
          bytes_from_root(event.send, event.root), bytes_from_root(event.recv, event.root), event.send.peers,
          event.recv.peers};
}

}  // namespace wavescale::replay
