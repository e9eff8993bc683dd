// Collectives over point-to-point messages, so that they are the same on every engine.
//
// Every member of the group calls the same ones in the same order. A `Value` is one of
//   - a trivially copyable type;
//   - `Bytes`, whose length may differ between ranks;
//   - `Sized`, which stands for that many bytes.
// `combine(left, right)` returns a Value and is given the lower members' share on the left, so it need not
// commute.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include <wavescale/comm/group.hpp>
#include <wavescale/comm/values.hpp>

namespace wavescale {

inline constexpr int collective_tag = first_collective_tag;

/// In a binomial tree rooted at member 0, the children of `index` are index + 1, + 2, + 4, ... below this
/// span, and its parent is index - span.
constexpr int binomial_span(int index, int size) {
  return index == 0 ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(size))) : index & -index;
}

/// Up a binomial tree; member 0 returns the result. Shares combine as ((0 1) (2 3)) ((4 5) 6).
template <typename Value, typename Combine>
Task<Value> reduce(Group group, Value value, Combine combine) {
  const int index = group.index();
  const int span = binomial_span(index, group.size());
  for (int step = 1; step < span && index + step < group.size(); step *= 2) {
    Value theirs = blank_like(value);
    co_await recv_value(group.comm(), group.rank_at(index + step), collective_tag, theirs);
    value = combine(std::move(value), std::move(theirs));
  }
  if (index != 0) {
    co_await send_value(group.comm(), group.rank_at(index - span), collective_tag, value);
  }
  co_return value;
}

/// Down a binomial tree; every member returns the value of member 0.
template <typename Value>
Task<Value> broadcast(Group group, Value value) {
  const int index = group.index();
  const int span = binomial_span(index, group.size());
  if (index != 0) {
    co_await recv_value(group.comm(), group.rank_at(index - span), collective_tag, value);
  }
  for (int step = span / 2; step > 0; step /= 2) {
    if (index + step < group.size()) {
      co_await send_value(group.comm(), group.rank_at(index + step), collective_tag, value);
    }
  }
  co_return value;
}

/// `reduce`, then `broadcast`: two messages a rank, in 2 log P rounds.
template <typename Value, typename Combine>
Task<Value> allreduce_by_tree(Group group, Value value, Combine combine) {
  value = co_await reduce(group, std::move(value), combine);
  co_return co_await broadcast(group, std::move(value));
}

/// Recursive doubling: log P messages a rank, in log P rounds. Not for `Bytes`.
template <typename Value, typename Combine>
Task<Value> allreduce(Group group, Value value, Combine combine) {
  Comm& comm = group.comm();
  const int index = group.index();
  const int players = static_cast<int>(std::bit_floor(static_cast<unsigned>(group.size())));
  // The first 2 * surplus members pair up and the odd one of each pair sits out, which leaves a power of two.
  const int surplus = group.size() - players;
  const bool paired = index < 2 * surplus;
  if (paired && index % 2 == 1) {
    co_await send_value(comm, group.rank_at(index - 1), collective_tag, value);
    co_await recv_value(comm, group.rank_at(index - 1), collective_tag, value);
    co_return value;
  }
  if (paired) {
    Value theirs = blank_like(value);
    co_await recv_value(comm, group.rank_at(index + 1), collective_tag, theirs);
    value = combine(std::move(value), std::move(theirs));
  }
  const int player = paired ? index / 2 : index - surplus;
  for (int bit = 1; bit < players; bit *= 2) {
    const int partner = player ^ bit;
    const int peer = group.rank_at(partner < surplus ? 2 * partner : partner + surplus);
    Value theirs = blank_like(value);
    Request exchange;
    co_await isend_value(comm, peer, collective_tag, value, exchange);
    co_await recv_value(comm, peer, collective_tag, theirs);
    co_await comm.wait(exchange);
    value = player < partner ? combine(std::move(value), std::move(theirs))
                             : combine(std::move(theirs), std::move(value));
  }
  if (paired) {
    co_await send_value(comm, group.rank_at(index + 1), collective_tag, value);
  }
  co_return value;
}

/// Up a binomial tree, with `bytes` from each member and no content.
Task<> gather(Group group, std::uint64_t bytes);

/// Pairwise exchange, with `bytes` for each other member and no content.
Task<> alltoall(Group group, std::uint64_t bytes);

// Without content and over all ranks, these three use the machine's collective networks where it has them.
Task<> barrier(Group group);
Task<> broadcast_bytes(Group group, std::uint64_t bytes);
Task<> allreduce_bytes(Group group, std::uint64_t bytes);

}  // namespace wavescale
