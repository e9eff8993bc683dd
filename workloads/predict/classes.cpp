#include <algorithm>
#include <bit>
#include <set>

#include <wavescale/base/random.hpp>
#include <wavescale/workloads/predict/classes.hpp>

namespace wavescale::predict {
namespace {

template <typename... Keys>
std::uint64_t mixed(Keys... keys) {
  return Random(keys...).next();
}

/// Calls of one rank that have the same peers on any grid.
struct Kind {
  std::uint32_t exchange = 0;
  std::size_t side = sending;
  /// The members of a collective count as sending to the next, and receiving from the one before.
  Peer peer;
  std::optional<Turns> turns;

  auto operator<=>(const Kind&) const = default;
};

struct Behaviour {
  /// For each exchange, a digest of its calls in their order.
  std::vector<std::uint64_t> digests;
  /// How many calls, and the sum of their tags' digests.
  std::map<Kind, std::array<std::uint64_t, 2>> kinds;
};

void add_statement(const Scripts& scripts, const Statement& statement, const std::optional<Turns>& turns,
                   Behaviour& behaviour) {
  const std::uint32_t exchange = scripts.exchanges[statement.site];
  const bool is_collective = trace::is_collective(scripts.sites[statement.site].call);
  for (const std::size_t side : {sending, receiving}) {
    if (!is_collective && statement.peers[side] == 0) {
      continue;
    }
    const Peer ring{side == sending ? Move::ahead : Move::behind,
                    scripts.communicators[statement.communicator], 1};
    auto& [calls, tags] =
        behaviour.kinds[{exchange, side, is_collective ? ring : scripts.peers[statement.peers[side]], turns}];
    ++calls;
    tags += mixed(statement.tags[side]);
    behaviour.digests[exchange] =
        mixed(behaviour.digests[exchange], statement.site, statement.peers[side], statement.communicator);
  }
}

Behaviour behaviour_of(const Scripts& scripts, const Script& script) {
  Behaviour behaviour{std::vector<std::uint64_t>(scripts.sites.size())};
  std::span<const Loop> loops = script.loops;
  for (std::uint32_t at = 0; at < script.statements.size();) {
    const bool is_loop = !loops.empty() && loops.front().begin == at;
    for (const Statement& statement :
         std::span(script.statements).subspan(at, is_loop ? loops.front().body : 1)) {
      add_statement(scripts, statement, is_loop ? std::optional(loops.front().turns) : std::nullopt,
                    behaviour);
    }
    at = is_loop ? loops.front().end() : at + 1;
    loops = loops.subspan(is_loop ? 1 : 0);
  }
  return behaviour;
}

class Judge {
 public:
  Judge(const Scripts& scripts, const Grid& grid) : scripts_(&scripts), grid_(grid) {
    for (const Script& script : scripts.ranks) {
      behaviours_.push_back(behaviour_of(scripts, script));
    }
  }

  Regularity judge(const Classes& classes) const {
    const Members members = members_of(classes, grid_);
    const std::vector<std::array<std::uint64_t, 2>> unmet = unmet_calls(classes, members);
    Regularity found{classes};
    for (std::uint32_t exchange = 0; exchange < unmet.size(); ++exchange) {
      const auto is_uniform = [&](const auto& entry) {
        return std::ranges::all_of(entry.second, [&](int rank) {
          return behaviour(rank).digests[exchange] == behaviour(entry.second.front()).digests[exchange];
        });
      };
      if (unmet[exchange][0] != 0 || !std::ranges::all_of(members, is_uniform) ||
          std::ranges::count(scripts_->odd_exchanges, exchange) > 0) {
        found.unexplained.push_back(exchange);
      } else if (unmet[exchange][1] != 0 || !has_one_set_of_tags(members, exchange)) {
        found.untagged.push_back(exchange);
      }
    }
    return found;
  }

 private:
  const Behaviour& behaviour(int rank) const { return behaviours_[static_cast<std::size_t>(rank)]; }

  bool has_one_set_of_tags(const Members& members, std::uint32_t exchange) const {
    const auto kinds_of = [&](int rank) {
      const auto& kinds = behaviour(rank).kinds;
      return std::ranges::subrange(kinds.lower_bound({exchange}), kinds.lower_bound({exchange + 1}));
    };
    return std::ranges::all_of(members, [&](const auto& entry) {
      return std::ranges::all_of(entry.second, [&](int rank) {
        return std::ranges::equal(kinds_of(rank), kinds_of(entry.second.front()));
      });
    });
  }

  /// On a grid of twice the sides, each send adds a digest of its two ends and each receive takes that away.
  std::vector<std::array<std::uint64_t, 2>> unmet_calls(const Classes& classes,
                                                        const Members& members) const {
    Grid larger = grid_;
    for (std::size_t axis = 0; axis < grid_.axes; ++axis) {
      const int side = grid_.sides[axis];
      larger.sides[axis] += side > 1 ? side + side % classes.periods[axis] : 0;
    }
    std::vector<std::array<std::uint64_t, 2>> unmet(scripts_->sites.size());
    for (int rank = 0; rank < larger.ranks(); ++rank) {
      const auto like = members.find(classes.of(larger, rank));
      for (const auto& [kind, sums] : behaviour(like != members.end() ? like->second.front() : 0).kinds) {
        const std::uint64_t ends = ends_of(kind, larger, rank);
        unmet[kind.exchange][0] += ends * sums[0];
        unmet[kind.exchange][1] += ends * sums[1];
      }
    }
    return unmet;
  }

  std::uint64_t ends_of(const Kind& kind, const Grid& grid, int rank) const {
    const int turns = kind.turns ? kind.turns->on(grid) : 1;
    const bool sweeps = kind.peer.sweeps() && !trace::is_collective(scripts_->sites[kind.exchange].call);
    std::uint64_t sum = 0;
    for (int turn = 0; turn < (sweeps ? turns : 1); ++turn) {
      const int peer =
          kind.peer.fits(grid) ? kind.peer.rank_from(grid, grid.place_of(rank), turn) : trace::no_peer;
      sum += kind.side == sending ? mixed(rank, peer) : -mixed(peer, rank);
    }
    return sum * static_cast<std::uint64_t>(sweeps ? 1 : turns);
  }

  const Scripts* scripts_;
  Grid grid_;
  std::vector<Behaviour> behaviours_;
};

/// As much of that as each side can show.
Classes classes_on(const Grid& grid, int wall, int period, bool diagonal) {
  Classes classes{.diagonal = diagonal};
  for (std::size_t axis = 0; axis < grid.axes; ++axis) {
    const int side = grid.sides[axis];
    classes.walls[axis] = std::min(wall, (side - 1) / 2);
    const int inner = side - 2 * classes.walls[axis];
    const int shown = side == 2 || wall > 0 ? inner : inner / 2;
    classes.periods[axis] =
        std::clamp(static_cast<int>(std::bit_floor(static_cast<unsigned>(shown))), 1, period);
  }
  return classes;
}

}  // namespace

int Classes::along(std::size_t axis, int side, int coordinate) const {
  const int wall = walls[axis];
  if (coordinate < wall || coordinate >= side - wall) {
    return coordinate < wall ? coordinate : wall + side - 1 - coordinate;
  }
  return 2 * wall + coordinate % periods[axis];
}

std::int64_t Classes::of(const Grid& grid, int rank) const {
  if (rank == 0 && !tiles) {
    return root;
  }
  const Place place = grid.place_of(rank);
  const Peer transpose{Move::transpose};
  std::int64_t number = diagonal && transpose.fits(grid) && transpose.rank_from(grid, place) == rank ? 1 : 0;
  for (std::size_t axis = 0; axis < grid.axes; ++axis) {
    number = number * (2 * walls[axis] + periods[axis]) + along(axis, grid.sides[axis], place[axis]);
  }
  return number;
}

bool Classes::carry_over(const Grid& from, const Grid& to) const {
  for (std::size_t axis = 0; axis < from.axes; ++axis) {
    if ((to.sides[axis] - from.sides[axis]) % periods[axis] != 0 || to.sides[axis] < 2 * walls[axis]) {
      return false;
    }
  }
  return true;
}

Members members_of(const Classes& classes, const Grid& grid) {
  Members members;
  for (int rank = 0; rank < grid.ranks(); ++rank) {
    members[classes.of(grid, rank)].push_back(rank);
  }
  return members;
}

Regularity find_classes(const Scripts& scripts, const Grid& grid, std::span<const double> calls) {
  const Judge judge(scripts, grid);
  const bool transposes = std::ranges::count(scripts.peers, Move::transpose, &Peer::move) > 0;
  Regularity best;
  double fewest = HUGE_VAL;
  for (const auto& [wall, period] :
       {std::pair(0, 1), {1, 1}, {0, 2}, {1, 2}, {2, 1}, {0, 4}, {2, 2}, {1, 4}, {3, 1}}) {
    for (int diagonal = 0; diagonal <= (transposes ? 1 : 0) && fewest > 0; ++diagonal) {
      Regularity found = judge.judge(classes_on(grid, wall, period, diagonal == 1));
      double left = 0;
      for (const std::uint32_t exchange : found.unexplained) {
        left += calls[exchange];
      }
      if (left < fewest) {
        fewest = left;
        best = std::move(found);
      }
    }
  }
  return best;
}

Regularity as_tiles(const Scripts& scripts, const Grid& grid) {
  return Judge(scripts, grid).judge({.periods = grid.sides, .tiles = true});
}

}  // namespace wavescale::predict
