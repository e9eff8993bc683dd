// What the algorithms are made of. Each part does the same without content, apart from touching memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <wavescale/base/bytes.hpp>
#include <wavescale/comm/algorithms.hpp>
#include <wavescale/comm/collectives.hpp>
#include <wavescale/comm/library.hpp>

namespace wavescale::algorithms {

// One file has the table of each.
std::span<const CollectiveAlgorithm> for_alltoall();
std::span<const CollectiveAlgorithm> for_allreduce();
std::span<const CollectiveAlgorithm> for_broadcast();
std::span<const CollectiveAlgorithm> for_allgather();
std::span<const CollectiveAlgorithm> for_barrier();
std::span<const CollectiveAlgorithm> for_reduce();
std::span<const CollectiveAlgorithm> for_scan();
std::span<const CollectiveAlgorithm> for_gather();
std::span<const CollectiveAlgorithm> for_scatter();
std::span<const CollectiveAlgorithm> for_reduce_scatter();
std::span<const CollectiveAlgorithm> for_neighbor_exchange();

/// A row of such a table for an algorithm that moves no content.
constexpr CollectiveAlgorithm sizes_only(std::string_view name, Task<> (*run)(CollectiveCall),
                                         bool floods = false, double (*messages)(double) = nullptr) {
  return {.name = name, .run = run, .messages = messages, .floods = floods, .moves_content = false};
}

inline double one_to_each(double members) {
  return members - 1;
}

inline double logarithmic(double members) {
  return std::ceil(std::log2(members));
}

/// The index `places` after this member's around the group, or before it if negative.
inline int around(const Group& group, int places) {
  return (group.index() + group.size() + places) % group.size();
}

inline Outgoing outgoing(Incoming buffer) {
  return {buffer.data, buffer.size};
}

template <typename Buffer>
Buffer slice(Buffer buffer, std::uint64_t offset, std::uint64_t bytes) {
  return {buffer.data ? buffer.data + offset : nullptr, bytes};
}

inline void copy(Outgoing from, Incoming to) {
  if (to.data != nullptr) {
    std::copy_n(from.data, from.size, to.data);
  }
}

/// A simulator's time for so many bytes.
inline Comm::Operation charge_for(const Group& group, std::uint64_t bytes, double SimulatedMpi::* byte_s) {
  const double seconds = static_cast<double>(bytes) * group.comm().simulated_mpi().*byte_s;
  return seconds > 0 ? group.comm().charge(seconds) : Comm::Operation(group.comm());
}

inline Comm::Operation charge_copy(const Group& group, std::uint64_t bytes) {
  return charge_for(group, bytes, &SimulatedMpi::copy_byte_s);
}

inline Comm::Operation charge_reduction(const Group& group, std::uint64_t bytes) {
  return charge_for(group, bytes, &SimulatedMpi::reduce_byte_s);
}

inline Comm::Operation charge_packing(const Group& group) {
  return charge_for(group, 1, &SimulatedMpi::pack_s);
}

/// The libraries allocate their room to work in at each call, and glibc maps 32 MiB or more afresh each time.
inline Comm::Operation charge_scratch(const Group& group, std::uint64_t bytes) {
  return charge_for(group, bytes >= 32U << 20U ? bytes : 0, &SimulatedMpi::fresh_byte_s);
}

/// The "default" of a collective that no network of a machine runs: the library's choice, or else the one
/// named.
Task<> library_or(std::string_view name, CollectiveCall call);

/// A buffer cut into pieces of whole elements, as evenly as may be.
template <typename Buffer>
class Pieces {
 public:
  Pieces(Buffer whole, int count, std::uint64_t element_bytes = 1)
      : whole_(whole),
        element_bytes_(element_bytes),
        each_(whole.size / element_bytes / static_cast<std::uint64_t>(count)),
        longer_(whole.size / element_bytes % static_cast<std::uint64_t>(count)) {}

  Buffer range(int first, int end) const { return slice(whole_, offset(first), offset(end) - offset(first)); }
  Buffer operator[](int index) const { return range(index, index + 1); }

 private:
  std::uint64_t offset(int index) const {
    const auto before = static_cast<std::uint64_t>(index);
    return (before * each_ + std::min(before, longer_)) * element_bytes_;
  }

  Buffer whole_;
  std::uint64_t element_bytes_;
  std::uint64_t each_;
  std::uint64_t longer_;
};

/// Room to work in, which takes memory only if the call has content.
class Scratch {
 public:
  Scratch(const CollectiveCall& call, std::uint64_t bytes) : memory_(call.result.data ? bytes : 0) {}

  Incoming first(std::uint64_t bytes) { return {memory_.empty() ? nullptr : memory_.data(), bytes}; }

 private:
  Bytes memory_;
};

// These name members by their index.

inline Comm::Operation send(const Group& group, int to, Incoming message) {
  return group.comm().send(group.rank_at(to), collective_tag, outgoing(message));
}

inline Comm::Operation recv(const Group& group, int from, Incoming message) {
  return group.comm().recv(group.rank_at(from), collective_tag, message);
}

inline Comm::Operation isend(const Group& group, int to, Outgoing message, Request& request) {
  return group.comm().isend(group.rank_at(to), collective_tag, message, request);
}

inline Comm::Operation irecv(const Group& group, int from, Incoming message, Request& request) {
  return group.comm().irecv(group.rank_at(from), collective_tag, message, request);
}

/// Takes the next message off a buffer. The blocks of many members together may need several.
inline Incoming next_message(Incoming& rest) {
  const std::uint64_t bytes = std::min(rest.size, max_message_bytes);
  return slice(std::exchange(rest, slice(rest, bytes, rest.size - bytes)), 0, bytes);
}

inline Task<> sendrecv(Group group, int to, Incoming sent, int from, Incoming received) {
  Request request;
  for (bool more = true; more; more = received.size > 0) {
    co_await irecv(group, from, next_message(received), request);
  }
  for (bool more = true; more; more = sent.size > 0) {
    co_await isend(group, to, outgoing(next_message(sent)), request);
  }
  co_await group.comm().wait(request);
}

/// Each member has one piece, the next member the next piece, and all end up with all.
Task<> pass_around_ring(Group group, Pieces<Incoming> pieces, int mine);

/// Down a binomial tree whose places are counted from the root. `share(first, end)` is what the subtree of
/// those places is sent.
template <typename Share>
Task<> descend(CollectiveCall call, Share share) {
  const Group& group = call.group;
  const BinomialTree tree{around(group, -call.root), group.size()};
  Incoming rest = share(tree.index, tree.index + tree.subtree(tree.index));
  for (bool more = !tree.is_root(); more; more = rest.size > 0) {
    co_await recv(group, around(group, tree.parent() - tree.index), next_message(rest));
  }
  for (int child = tree.children() - 1; child >= 0; --child) {
    const int place = tree.child(child);
    rest = share(place, place + tree.subtree(place));
    for (bool more = true; more; more = rest.size > 0) {
      co_await send(group, around(group, place - tree.index), next_message(rest));
    }
  }
}

/// The broadcast of `result` from `root`.
Task<> down_binomial_tree(CollectiveCall call);

/// To the member so many places on, and from the one as far back.
inline Task<> shift(Group group, int places, std::uint64_t sent, std::uint64_t received) {
  return sendrecv(group, around(group, places), Incoming::sized(sent), around(group, -places),
                  Incoming::sized(received));
}

/// The members from `first` up to `end`, but for this one.
struct Members {
  int first = 0;
  int end = 0;
};

/// Posts every receive and then every send, of the call's bytes from and to each member, and waits for all.
Task<> all_at_once(CollectiveCall call, Members sources, Members destinations, bool skip_empty = false);

// Between member 0 and each other one directly.
Task<> linear_to_root(CollectiveCall call);
Task<> linear_from_root(CollectiveCall call);

/// Member 0 takes one member's values after the other's, and combines them.
Task<> reduce_in_turn(CollectiveCall call);

/// One member's place in a tree whose root is member 0.
struct Branch {
  int parent = -1;
  std::vector<int> children;
};

using Tree = Branch (*)(int index, int size);

// As Open MPI numbers them. In its binomial tree the first child has the largest subtree, whose members are
// spread out.
Branch chain_tree(int index, int size);
Branch binary_tree(int index, int size);
Branch spread_binomial_tree(int index, int size);
Branch four_nomial_tree(int index, int size);

/// To all of a member's children at once.
Task<> broadcast_down(Group group, Tree tree, std::uint64_t bytes);
Task<> reduce_up(Group group, Tree tree, std::uint64_t bytes);

/// Pairs halve the bytes that they answer for, in log P rounds. A member that sits out hands over all of
/// them.
Task<> reduce_by_halving(Group group, std::uint64_t bytes);

/// How many consecutive members share each node, judging by the first two nodes; 1 where those differ.
int members_per_node(const Group& group);

/// A reduction, a broadcast, an allreduce or a barrier: within each node by a binomial tree, and among the
/// nodes' first members as MPICH chooses.
Task<> by_nodes(CollectiveCall call);

}  // namespace wavescale::algorithms
