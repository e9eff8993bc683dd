#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include <wavescale/trace/event.hpp>
#include <wavescale/workloads/predict/peers.hpp>

namespace wavescale::predict {
namespace {

// Beside 1 for a step to a neighbour.
constexpr double special_cost = 1.2;
constexpr double sweep_cost = 1.5;
/// Among three ranks, all others are also the two neighbours.
constexpr int least_swept = 4;

int wrapped(int index, int size) {
  return index >= 0 && index < size ? index : (index % size + size) % size;
}

int flipped(int index, int bits) {
  return static_cast<int>(static_cast<unsigned>(index) ^ static_cast<unsigned>(bits));
}

int two_to(int power) {
  return static_cast<int>(1U << static_cast<unsigned>(power));
}

int index_by(const Peer& peer, int own, int size, int turn) {
  switch (peer.move) {
    case Move::last:
      return size - 1;
    case Move::opposite:
      return (own + size / 2) % size;
    case Move::mirror:
      return size - 1 - own;
    case Move::flip:
      return flipped(own, peer.amount);
    case Move::each:
      return turn;
    case Move::each_other:
      return turn < own ? turn : turn + 1;
    case Move::ahead:
      return wrapped(own + peer.amount + turn, size);
    case Move::behind:
      return wrapped(own - peer.amount - turn, size);
    case Move::pairwise:
      return flipped(own, peer.amount + turn);
    case Move::flip_upwards:
      return flipped(own, two_to(turn));
    case Move::flip_downwards:
      return flipped(own, size / two_to(turn + 1));
    case Move::double_ahead:
      return wrapped(own + two_to(turn), size);
    case Move::double_behind:
      return wrapped(own - two_to(turn), size);
    default:
      return 0;
  }
}

Place transposed(const Grid& grid, const Place& place) {
  const std::size_t wide = grid.sides[0] >= grid.sides[1] ? 0 : 1;
  const int block = grid.sides[wide] / grid.sides[1 - wide];
  Place other = place;
  other[wide] = place[1 - wide] * block + place[wide] % block;
  other[1 - wide] = place[wide] / block;
  return other;
}

std::vector<Peer> special_rules(const Grid& grid) {
  std::vector<Peer> rules{{Move::transpose}};
  for (const Axes line : grid.lines()) {
    for (const Move move : {Move::first, Move::last, Move::opposite, Move::mirror}) {
      rules.push_back({move, line});
    }
    for (int bit = 1; bit < grid.size(line) && std::has_single_bit(line); bit *= 2) {
      rules.push_back({Move::flip, line, bit});
    }
  }
  std::erase_if(rules, [&](const Peer& rule) { return !rule.fits(grid); });
  return rules;
}

}  // namespace

Turns Peer::turns() const {
  if (move >= Move::flip_upwards) {
    return {Turns::Kind::doublings, axes};
  }
  return {move == Move::each_other || amount == 1 ? Turns::Kind::each_other : Turns::Kind::each, axes};
}

bool Peer::fits(const Grid& grid) const {
  const int size = grid.size(axes);
  switch (move) {
    case Move::offset:
      for (std::size_t axis = 0; axis < grid.axes; ++axis) {
        if (2 * std::abs(offset[axis]) > grid.sides[axis] ||
            (has_axis(axes, axis) && grid.sides[axis] % 2 != 0)) {
          return false;
        }
      }
      return true;
    case Move::transpose:
      return grid.axes == 2 && (grid.sides[0] % grid.sides[1] == 0 || grid.sides[1] % grid.sides[0] == 0);
    case Move::opposite:
      return size % 2 == 0;
    case Move::flip:
      return size % (2 * amount) == 0;
    case Move::pairwise:
    case Move::flip_upwards:
    case Move::flip_downwards:
      return std::has_single_bit(static_cast<unsigned>(size));
    default:
      return true;
  }
}

int Peer::rank_from(const Grid& grid, const Place& place, int turn) const {
  if (move == Move::none) {
    return trace::no_peer;
  }
  if (move == Move::offset) {
    int rank = 0;
    for (std::size_t axis = most_axes; axis-- > 0;) {
      rank = rank * grid.sides[axis] + (has_axis(axes, axis)
                                            ? flipped(place[axis], 1)
                                            : wrapped(place[axis] + offset[axis], grid.sides[axis]));
    }
    return rank;
  }
  return grid.rank_at(
      move == Move::transpose
          ? transposed(grid, place)
          : grid.with_index(axes, place, index_by(*this, grid.index(axes, place), grid.size(axes), turn)));
}

std::vector<Peer> sweeps_on(const Grid& grid) {
  std::vector<Peer> found;
  for (const Axes line : grid.lines()) {
    for (const Move move : {Move::each, Move::each_other, Move::flip_upwards, Move::flip_downwards,
                            Move::double_ahead, Move::double_behind}) {
      found.push_back({move, line});
    }
    for (const Move move : {Move::ahead, Move::behind, Move::pairwise}) {
      found.insert(found.end(), {{move, line, 0}, {move, line, 1}});
    }
  }
  std::erase_if(found,
                [&](const Peer& sweep) { return grid.size(sweep.axes) < least_swept || !sweep.fits(grid); });
  return found;
}

bool covers(std::span<const Edge> edges, const Grid& grid, int rank, const Peer& sweep) {
  // In so small a grid, an inner rank has all others as its neighbours.
  if (rank != 0 && std::ranges::max(grid.sides) < least_swept) {
    return false;
  }
  const Place place = grid.place_of(rank);
  for (int turn = sweep.turns().on(grid); turn-- > 0;) {
    if (!std::ranges::binary_search(edges, Edge(rank, sweep.rank_from(grid, place, turn)))) {
      return false;
    }
  }
  return true;
}

PeerRules::PeerRules(const Grid& grid, std::vector<Edge> edges, std::size_t side,
                     std::span<const Peer> sweeps)
    : grid_(grid), side_(side), cost_(cost_of_offsets(edges)) {
  std::vector<Peer> candidates = special_rules(grid);
  candidates.insert(candidates.end(), sweeps.begin(), sweeps.end());
  for (double spent = 0; cost_ - spent > special_cost;) {
    const Peer* best = nullptr;
    for (const Peer& rule : candidates) {
      const std::vector<Edge> rest = without(edges, rule);
      const double price = spent + (rule.sweeps() ? sweep_cost : special_cost);
      if (const double cost = rest.size() < edges.size() ? price + cost_of_offsets(rest) : cost_;
          cost < cost_ - 1e-9) {
        cost_ = cost;
        best = &rule;
      }
    }
    if (best == nullptr) {
      return;
    }
    spent += best->sweeps() ? sweep_cost : special_cost;
    edges = without(edges, *best);
    if (!best->sweeps()) {
      special_.push_back(*best);
    }
  }
}

Peer PeerRules::of(Edge edge) const {
  const auto special = std::ranges::find(special_, edge.second, [&](const Peer& rule) {
    return rule.rank_from(grid_, grid_.place_of(edge.first));
  });
  return special != special_.end() ? *special : offset_of(edge);
}

/// Half way round counts as ahead for a send and as behind for a receive, so that the two meet on a larger
/// grid.
Peer PeerRules::offset_of(Edge edge) const {
  Peer peer{Move::offset};
  const Place own = grid_.place_of(edge.first);
  const Place other = grid_.place_of(edge.second);
  for (std::size_t axis = 0; axis < grid_.axes; ++axis) {
    const int side = grid_.sides[axis];
    const int ahead = wrapped(other[axis] - own[axis], side);
    const bool is_paired = side == 2 && ahead == 1;
    peer.axes |= is_paired ? 1U << axis : 0;
    peer.offset[axis] = !is_paired && 2 * ahead + (side_ == receiving ? 1 : 0) > side ? ahead - side : ahead;
  }
  return peer;
}

double PeerRules::cost_of_offsets(std::span<const Edge> edges) const {
  std::set<Place> offsets;
  for (const Edge& edge : edges) {
    offsets.insert(offset_of(edge).offset);
  }
  double cost = 0;
  for (const Place& offset : offsets) {
    cost += 0.9;
    for (const int distance : offset) {
      cost += distance == 0 ? 0 : 0.1 + std::log2(std::abs(distance));
    }
  }
  return cost;
}

std::vector<Edge> PeerRules::without(std::span<const Edge> edges, const Peer& rule) const {
  std::vector<Edge> given;
  for (int last = -1; const auto& [rank, peer] : edges) {
    if (std::exchange(last, rank) != rank && (!rule.sweeps() || covers(edges, grid_, rank, rule))) {
      const Place place = grid_.place_of(rank);
      for (int turn = rule.sweeps() ? rule.turns().on(grid_) : 1; turn-- > 0;) {
        given.emplace_back(rank, rule.rank_from(grid_, place, turn));
      }
    }
  }
  std::ranges::sort(given);
  std::vector<Edge> rest;
  std::ranges::set_difference(edges, given, std::back_inserter(rest));
  return rest;
}

}  // namespace wavescale::predict
