// What the algorithms are made of. Each part does the same without content, apart from touching memory.
#pragma once

#include <algorithm>
#include <cmath>

#include <wavescale/base/bytes.hpp>
#include <wavescale/comm/algorithms.hpp>
#include <wavescale/comm/collectives.hpp>

namespace wavescale::algorithms {

// One file has the table of each.
std::span<const CollectiveAlgorithm> for_alltoall();
std::span<const CollectiveAlgorithm> for_allreduce();
std::span<const CollectiveAlgorithm> for_broadcast();
std::span<const CollectiveAlgorithm> for_allgather();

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

inline Task<> sendrecv(Group group, int to, Incoming sent, int from, Incoming received) {
  Request request;
  co_await irecv(group, from, received, request);
  co_await isend(group, to, outgoing(sent), request);
  co_await group.comm().wait(request);
}

/// Each member has one piece, the next member the next piece, and all end up with all.
Task<> pass_around_ring(Group group, Pieces<Incoming> pieces, int mine);

/// The broadcast of `result` from `root`.
Task<> down_binomial_tree(CollectiveCall call);

}  // namespace wavescale::algorithms
