#include <algorithm>
#include <cmath>
#include <numeric>

#include <wavescale/workloads/predict/loops.hpp>

namespace wavescale::predict {
namespace {

constexpr std::uint32_t longest_body = 1024;
/// How often one site may come in a body.
constexpr int most_visits = 4;
/// A first and a last step differ from the others.
constexpr double like_share = 0.15;

/// How often a site's busiest channel is used in each recording that has it.
using Repeats = std::vector<std::pair<const Evidence*, double>>;

template <typename Measure>
bool is_in_proportion(const Repeats& repeats, double tolerance, const Measure& measure) {
  const double last = repeats.back().second / measure(*repeats.back().first);
  return std::ranges::all_of(repeats, [&](const auto& entry) {
    return std::abs(entry.second / measure(*entry.first) - last) <= tolerance * last;
  });
}

Repeats repeats_of(const CallSite& site, std::span<const Evidence> evidence) {
  Repeats repeats;
  for (const Evidence& one : evidence) {
    if (const auto use = one.recording->sites.find(site);
        use != one.recording->sites.end() && use->second.calls > 0) {
      repeats.emplace_back(&one, use->second.repeats());
    }
  }
  return repeats;
}

double steps_of(const Evidence& one) {
  return one.recording->steps;
}

/// Among sides of one length, that along which the site's messages travel.
std::optional<Turns> growth_of(const SiteUse& use, const Repeats& repeats, bool by_steps) {
  const auto fits = [&](const std::optional<Turns>& turns, bool in_steps) {
    return is_in_proportion(repeats, in_steps ? like_share : 1e-9, [&](const Evidence& one) {
      return (turns ? turns->on(one.grid) : 1) * (in_steps ? steps_of(one) : 1);
    });
  };
  if (fits({}, false) || fits({}, by_steps)) {
    return std::nullopt;
  }
  const Grid& grid = repeats.back().first->grid;
  const Edge edge = use.channels[use.channels[sending].empty() ? receiving : sending].begin()->first;
  std::vector<Turns> candidates = turns_on(grid);
  std::ranges::stable_partition(
      candidates, [&](const Turns& turns) { return turns.axes == grid.between(edge.first, edge.second); });
  const auto found = std::ranges::find_if(candidates, [&](const Turns& turns) {
    return turns.on(grid) > 1 && (fits(turns, false) || fits(turns, by_steps));
  });
  return found != candidates.end() ? std::optional(*found) : std::nullopt;
}

/// A bit for each of the grid's sweeps.
using SweepSet = std::uint64_t;

struct Folded : Loop {
  /// Those that give each call's peers; none where the peer stays.
  std::vector<std::array<SweepSet, 2>> sweeps;
};

class Folder {
 public:
  Folder(const Calls& calls, const Evidence& base, const Growth& growth)
      : calls_(&calls), grid_(base.grid), growth_(&growth), sweeps_(sweeps_on(base.grid)) {
    edges_.reserve(calls.sites.size());
    for (const CallSite& site : calls.sites) {
      const SiteUse& use = base.recording->sites.at(site);
      edges_.push_back({use.edges(sending), use.edges(receiving)});
    }
  }

  const std::vector<Peer>& sweeps() const { return sweeps_; }

  std::vector<Folded> fold(int rank) {
    rank_ = rank;
    list_ = calls_->ranks[static_cast<std::size_t>(rank)];
    std::vector<std::vector<Turns>> candidates(calls_->sites.size());
    for (std::uint32_t site = 0; site < calls_->sites.size(); ++site) {
      candidates[site] = turns_at(site);
    }
    std::vector<Folded> loops;
    for (std::uint32_t at = 0; at < list_.size(); ++at) {
      if (std::optional<Folded> loop =
              loop_at(at, candidates[list_[at].site], loops.empty() ? 0 : loops.back().end())) {
        at = loop->end() - 1;
        loops.push_back(std::move(*loop));
      }
    }
    return loops;
  }

 private:
  std::vector<Turns> turns_at(std::uint32_t site) const {
    std::vector<Turns> found;
    for (const Peer& sweep : sweeps_) {
      const bool may_sweep = trace::has_root(calls_->sites[site].call)
                                 ? sweep.move == Move::each
                                 : std::ranges::any_of(edges_[site], [&](const std::vector<Edge>& edges) {
                                     return covers(edges, grid_, rank_, sweep);
                                   });
      if (may_sweep && std::ranges::count(found, sweep.turns()) == 0) {
        found.push_back(sweep.turns());
      }
    }
    if (const auto grows = growth_->sites.find(calls_->sites[site]); grows != growth_->sites.end()) {
      found.push_back(grows->second);
    }
    return found;
  }

  bool are_alike(std::uint32_t one, std::uint32_t other) const {
    return other < list_.size() && list_[one].site == list_[other].site &&
           list_[one].communicator == list_[other].communicator &&
           (!growth_->follows_steps || list_[one].step == list_[other].step);
  }

  /// It holds the call `at` in its first turn, and does not begin before `earliest`.
  std::optional<Folded> loop_at(std::uint32_t at, std::span<const Turns> candidates,
                                std::uint32_t earliest) const {
    int visits = 0;
    for (std::uint32_t body = 1; body <= longest_body && visits < most_visits && !candidates.empty();
         ++body) {
      visits += are_alike(at, at + body) ? 1 : 0;
      for (const Turns& turns : are_alike(at, at + body) ? candidates : std::span<const Turns>()) {
        const auto count = static_cast<std::uint32_t>(turns.on(grid_));
        std::uint32_t begin = at;
        std::uint32_t end = at + body;
        for (; end - begin < body * count && are_alike(end - body, end); ++end) {
        }
        for (; end - begin < body * count && begin > earliest && at - begin + 1 < body &&
               are_alike(begin - 1, begin - 1 + body);
             --begin) {
        }
        if (Folded loop{{begin, body, count, turns}}; end - begin == body * count && explain(loop, at)) {
          return loop;
        }
      }
    }
    return std::nullopt;
  }

  /// Each peer has to stay or to sweep. One has to sweep, unless the loop is known to grow.
  bool explain(Folded& loop, std::uint32_t at) const {
    const auto grows = growth_->sites.find(calls_->site_of(list_[at]));
    bool is_shown = grows != growth_->sites.end() && grows->second == loop.turns;
    for (std::uint32_t first = loop.begin; first < loop.begin + loop.body; ++first) {
      std::array<SweepSet, 2>& sweeps = loop.sweeps.emplace_back();
      for (const std::size_t side : {sending, receiving}) {
        std::vector<int> peers;
        for (std::uint32_t call = first; call < loop.end(); call += loop.body) {
          peers.push_back(list_[call].peers[side]);
        }
        if (std::ranges::count(peers, peers.front()) == std::ssize(peers)) {
          continue;
        }
        sweeps[side] =
            sweeps_through(std::move(peers), loop.turns, trace::has_root(calls_->site_of(list_[first]).call));
        if (sweeps[side] == 0) {
          return false;
        }
        is_shown = true;
      }
    }
    return is_shown;
  }

  /// A round of all ranks in no known order, as wildcards give, is taken in their own. Roots may go along
  /// rows and columns at once.
  SweepSet sweeps_through(std::vector<int> peers, const Turns& turns, bool are_roots) const {
    const Place place = grid_.place_of(rank_);
    SweepSet found = 0;
    for (int attempt = 0; attempt < 2 && found == 0; ++attempt) {
      for (std::size_t number = 0; number < sweeps_.size(); ++number) {
        const Peer& sweep = sweeps_[number];
        int turn = 0;
        if ((are_roots ? sweep.move == Move::each && sweep.turns().on(grid_) == turns.on(grid_)
                       : sweep.turns() == turns) &&
            (attempt == 0 || sweep.move <= Move::each_other) && std::ranges::all_of(peers, [&](int peer) {
              return peer == sweep.rank_from(grid_, place, turn++);
            })) {
          found |= SweepSet{1} << number;
        }
      }
      std::ranges::sort(peers);
    }
    return found;
  }

  const Calls* calls_;
  Grid grid_;
  const Growth* growth_;
  std::vector<Peer> sweeps_;
  std::vector<std::array<std::vector<Edge>, 2>> edges_;
  int rank_ = 0;
  std::span<const RecordedCall> list_;
};

/// For some ranks two sweeps are the same. Each site takes the one that most ranks agree with.
class Ballot {
 public:
  explicit Ballot(std::span<const Peer> sweeps) : sweeps_(sweeps) {}

  void vote(std::uint32_t site, std::size_t side, SweepSet possible) {
    for (std::size_t number = 0; number < sweeps_.size() && possible != 0; ++number) {
      votes_[{site, side}].at(number) += possible >> number & 1U;
    }
  }

  Peer winner(std::uint32_t site, std::size_t side, SweepSet possible) const {
    Peer best;
    std::size_t most = 0;
    for (std::size_t number = 0; number < sweeps_.size(); ++number) {
      if ((possible >> number & 1U) != 0 && votes_.at({site, side}).at(number) > most) {
        most = votes_.at({site, side}).at(number);
        best = sweeps_[number];
      }
    }
    return best;
  }

 private:
  std::span<const Peer> sweeps_;
  std::map<std::pair<std::uint32_t, std::size_t>, std::array<std::size_t, 64>> votes_;
};

}  // namespace

Growth::Growth(std::span<const Evidence> evidence) {
  const Recording& base = *evidence.back().recording;
  double lead = 0;
  for (const auto& [site, use] : base.sites) {
    const Repeats repeats = repeats_of(site, evidence);
    if (repeats.size() > 1 && use.calls > 0) {
      const bool stays = is_in_proportion(repeats, 1e-9, [](const Evidence& /*one*/) { return 1; });
      lead += !stays && is_in_proportion(repeats, like_share, steps_of) ? use.calls : -use.calls;
    }
  }
  follows_steps = lead >= 0 && std::ranges::any_of(evidence, [&](const Evidence& one) {
                    return steps_of(one) != base.steps;
                  });
  for (const auto& [site, use] : base.sites) {
    if (const auto turns =
            use.calls > 0 ? growth_of(use, repeats_of(site, evidence), follows_steps) : std::nullopt) {
      sites[site] = *turns;
    }
  }
}

std::vector<std::vector<FoundLoop>> find_loops(const Calls& calls, const Evidence& base,
                                               const Growth& growth) {
  Folder folder(calls, base, growth);
  Ballot ballot(folder.sweeps());
  std::vector<std::vector<Folded>> folded;
  for (const std::vector<RecordedCall>& list : calls.ranks) {
    for (const Folded& loop : folded.emplace_back(folder.fold(static_cast<int>(folded.size())))) {
      for (std::uint32_t at = 0; at < loop.body; ++at) {
        ballot.vote(list[loop.begin + at].site, sending, loop.sweeps[at][sending]);
        ballot.vote(list[loop.begin + at].site, receiving, loop.sweeps[at][receiving]);
      }
    }
  }
  std::vector<std::vector<FoundLoop>> found(folded.size());
  for (std::size_t rank = 0; rank < folded.size(); ++rank) {
    for (const Folded& loop : folded[rank]) {
      FoundLoop& settled = found[rank].emplace_back(FoundLoop{loop});
      for (std::uint32_t at = 0; at < loop.body; ++at) {
        const std::uint32_t site = calls.ranks[rank][loop.begin + at].site;
        settled.sweeps.push_back({ballot.winner(site, sending, loop.sweeps[at][sending]),
                                  ballot.winner(site, receiving, loop.sweeps[at][receiving])});
      }
    }
  }
  return found;
}

}  // namespace wavescale::predict
