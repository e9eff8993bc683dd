#include <wavescale/comm/algorithms/parts.hpp>

namespace wavescale::algorithms {
namespace {

/// Receives other members' values and combines them with this one's.
class Folder {
 public:
  explicit Folder(const CollectiveCall& call) : call_(&call), theirs_(call, call.result.size) {}

  Task<> take(int from) {
    co_await recv(call_->group, from, theirs_.first(call_->result.size));
    fold_into(call_->result);
  }

  Task<> trade(int to, Incoming given, int from, Incoming kept) {
    co_await sendrecv(call_->group, to, given, from, theirs_.first(kept.size));
    fold_into(kept);
  }

 private:
  void fold_into(Incoming mine) {
    if (mine.data != nullptr) {
      call_->fold(mine, theirs_.first(mine.size).data);
    }
  }

  const CollectiveCall* call_;
  Scratch theirs_;
};

/// A power of two of the members. The first of them stand for a pair each, whose odd member sits out.
struct Players {
  explicit Players(const Group& group)
      : count(static_cast<int>(std::bit_floor(static_cast<unsigned>(group.size())))),
        pairs(group.size() - count),
        me(group.index() < 2 * pairs ? group.index() / 2 : group.index() - pairs) {}

  int partner(int bit) const { return (me ^ bit) + std::min(me ^ bit, pairs); }

  int count;
  int pairs;
  int me;
};

using Game = Task<> (*)(const CollectiveCall&, const Players&, Folder&);

template <Game Play>
Task<> among_players(CollectiveCall call) {
  const Group& group = call.group;
  const Players players(group);
  const bool paired = group.index() < 2 * players.pairs;
  if (paired && group.index() % 2 == 1) {
    co_await send(group, group.index() - 1, call.result);
    co_await recv(group, group.index() - 1, call.result);
    co_return;
  }
  Folder folder(call);
  if (paired) {
    co_await folder.take(group.index() + 1);
  }
  co_await Play(call, players, folder);
  if (paired) {
    co_await send(group, group.index() + 1, call.result);
  }
}

Task<> doubling(const CollectiveCall& call, const Players& players, Folder& folder) {
  for (int bit = 1; bit < players.count; bit *= 2) {
    co_await folder.trade(players.partner(bit), call.result, players.partner(bit), call.result);
  }
}

/// Rabenseifner's: partners halve what they answer for until each has one piece, and retrace their steps to
/// gather the rest. The nearest partners trade the most.
Task<> halving_and_doubling(const CollectiveCall& call, const Players& players, Folder& folder) {
  const Pieces pieces(call.result, players.count, call.element_bytes);
  int first = 0;
  for (int bit = 1, half = players.count / 2; half > 0; bit *= 2, half /= 2) {
    first += (players.me & bit) == 0 ? 0 : half;
    co_await folder.trade(players.partner(bit), pieces.range(first ^ half, (first ^ half) + half),
                          players.partner(bit), pieces.range(first, first + half));
  }
  for (int bit = players.count / 2, half = 1; bit > 0; bit /= 2, half *= 2) {
    co_await sendrecv(call.group, players.partner(bit), pieces.range(first, first + half),
                      players.partner(bit), pieces.range(first ^ half, (first ^ half) + half));
    first &= ~half;
  }
}

/// Up a binomial tree and down again.
Task<> tree(CollectiveCall call) {
  const int index = call.group.index();
  const int span = binomial_span(index, call.group.size());
  Folder folder(call);
  for (int step = 1; step < span && index + step < call.group.size(); step *= 2) {
    co_await folder.take(index + step);
  }
  if (index != 0) {
    co_await send(call.group, index - span, call.result);
  }
  co_await down_binomial_tree(call);
}

/// Each piece goes around the ring twice: to be summed, and to be shown to all.
Task<> ring(CollectiveCall call) {
  const Group& group = call.group;
  const Pieces pieces(call.result, group.size(), call.element_bytes);
  Folder folder(call);
  for (int round = 1; round < group.size(); ++round) {
    co_await folder.trade(around(group, 1), pieces[around(group, 1 - round)], around(group, -1),
                          pieces[around(group, -round)]);
  }
  co_await pass_around_ring(group, pieces, around(group, 1));
}

Task<> usual(CollectiveCall call) {
  return call.result.data ? among_players<doubling>(call) : allreduce_bytes(call.group, call.result.size);
}

constexpr auto table = std::to_array<CollectiveAlgorithm>(
    {{"default", usual, logarithmic},
     {"tree", tree, [](double /*members*/) { return 2.0; }},
     {"recursive_doubling", among_players<doubling>, logarithmic},
     {"ring", ring, [](double members) { return 2 * one_to_each(members); }},
     {"rabenseifner", among_players<halving_and_doubling>,
      [](double members) { return 2 * logarithmic(members); }}});

}  // namespace

std::span<const CollectiveAlgorithm> for_allreduce() {
  return table;
}

}  // namespace wavescale::algorithms
