#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include <boost/container_hash/hash.hpp>
#include <boost/pending/disjoint_sets.hpp>

#include <wavescale/workloads/predict/script.hpp>
#include <wavescale/workloads/replay/work.hpp>

namespace wavescale::predict {
namespace {

constexpr std::size_t most_regions = 64;
constexpr std::size_t most_communicators = 255;

using Sets = boost::disjoint_sets_with_storage<>;

/// Above those that programs use, and apart for each exchange.
int own_tag(std::uint32_t exchange, int tag) {
  constexpr std::uint32_t tags_each = 4096;
  return static_cast<int>((1U << 24U) + exchange % tags_each * tags_each +
                          static_cast<std::uint32_t>(tag) % tags_each);
}

/// MPI matches messages in order on each channel, and collectives in order on each communicator.
std::vector<std::uint32_t> find_exchanges(const Calls& calls) {
  using Channel = std::array<std::int64_t, 4>;
  std::unordered_map<Channel, std::array<std::vector<std::uint32_t>, 2>, boost::hash<Channel>> channels;
  std::map<std::uint32_t, std::vector<std::uint32_t>> collectives;
  Sets sets(calls.sites.size());
  for (int rank = 0; const std::vector<RecordedCall>& list : calls.ranks) {
    std::map<std::uint32_t, std::size_t> made;
    for (const RecordedCall& call : list) {
      const auto [to, from] = call.peers;
      if (trace::is_collective(calls.site_of(call).call)) {
        std::vector<std::uint32_t>& sites = collectives[call.communicator];
        const std::size_t ordinal = made[call.communicator]++;
        sites.resize(std::max(sites.size(), ordinal + 1), call.site);
        sets.union_set(sites[ordinal], call.site);
        continue;
      }
      if (to >= 0) {
        channels[{rank, to, call.tags[sending], call.communicator}][sending].push_back(call.site);
      }
      if (from >= 0) {
        channels[{from, rank, call.tags[receiving], call.communicator}][receiving].push_back(call.site);
      }
    }
    ++rank;
  }
  for (const auto& [channel, ends] : channels) {
    for (std::size_t at = 0; at < std::min(ends[sending].size(), ends[receiving].size()); ++at) {
      sets.union_set(ends[sending][at], ends[receiving][at]);
    }
  }
  std::map<std::size_t, std::uint32_t> firsts;
  std::vector<std::uint32_t> exchanges(calls.sites.size());
  for (std::uint32_t site = 0; site < exchanges.size(); ++site) {
    exchanges[site] = firsts.try_emplace(sets.find_set(site), site).first->second;
  }
  return exchanges;
}

/// Requests share a slot if one call waits for them, or one call of a loop starts them.
std::uint32_t assign_slots(const Calls& calls, std::span<const RecordedCall> list, Script& script) {
  Sets sets(list.size());
  std::vector<bool> takes_part(list.size());
  for (std::uint32_t at = 0; at < list.size(); ++at) {
    const CallSite& site = calls.site_of(list[at]);
    if (list[at].completed_by != never_completed && site.call != trace::Call::bsend) {
      sets.union_set(at, list[at].completed_by);
      takes_part[at] = takes_part[list[at].completed_by] = true;
    } else if (site.mode != trace::Mode::blocking || site.call == trace::Call::bsend) {
      script.statements[at].slot = background_slot;
    }
  }
  for (const Loop& loop : script.loops) {
    for (std::uint32_t at = loop.begin + loop.body; at < loop.end(); ++at) {
      sets.union_set(at, at - loop.body);
    }
  }
  std::vector<std::uint32_t> last(list.size());
  for (std::uint32_t at = 0; at < list.size(); ++at) {
    last[sets.find_set(at)] = takes_part[at] ? at : last[sets.find_set(at)];
  }
  std::uint32_t count = background_slot + 1;
  std::set<std::uint32_t> unused;
  std::vector<std::uint32_t> slots(list.size(), blocking_slot);
  for (std::uint32_t at = 0; at < list.size(); ++at) {
    if (std::uint32_t& slot = slots[sets.find_set(at)]; takes_part[at]) {
      if (slot == blocking_slot) {
        slot = unused.empty() ? count++ : unused.extract(unused.begin()).value();
      }
      script.statements[at].slot = slot;
      if (at == last[sets.find_set(at)]) {
        unused.insert(slot);
      }
    }
  }
  return count;
}

template <typename Key>
std::uint32_t number_of(std::map<Key, std::uint32_t>& numbers, const Key& key, std::size_t next) {
  return numbers.try_emplace(key, static_cast<std::uint32_t>(next)).first->second;
}

class Writer {
 public:
  Writer(const Calls& calls, const Evidence& base, Scripts& scripts)
      : calls_(&calls), grid_(base.grid), scripts_(&scripts) {
    name_regions(*base.recording);
    find_communicators(base.recording->trace);
    for (const std::vector<RecordedCall>& list : calls.ranks) {
      visits_.clear();
      std::ranges::for_each(list, [&](const RecordedCall& call) { add_to_meeting(call); });
    }
  }

  /// A region tells apart calls whose site has one name, as without `-g`.
  void find_rules(std::span<const std::vector<FoundLoop>> loops) {
    std::map<RuleKey, std::set<Edge>> edges;
    for (int rank = 0; const std::vector<RecordedCall>& list : calls_->ranks) {
      for_each_call(list, loops[static_cast<std::size_t>(rank)],
                    [&](std::uint32_t at, const std::array<Peer, 2>& sweeps) {
                      for (const std::size_t side : {sending, receiving}) {
                        if (list[at].peers[side] >= 0 && !sweeps[side].sweeps() && !is_collective(list[at])) {
                          edges[{list[at].site, list[at].region, side}].emplace(rank, list[at].peers[side]);
                        }
                      }
                    });
      ++rank;
    }
    for (const auto& [key, all] : edges) {
      rules_.emplace(key, PeerRules(grid_, {all.begin(), all.end()}, std::get<2>(key)));
    }
  }

  Script write(int rank, std::span<const FoundLoop> loops) {
    const std::vector<RecordedCall>& list = calls_->ranks[static_cast<std::size_t>(rank)];
    Script script{.loops = {loops.begin(), loops.end()}};
    visits_.clear();
    known_peers_.clear();
    for_each_call(list, loops, [&](std::uint32_t at, const std::array<Peer, 2>& sweeps) {
      script.statements.push_back(is_collective(list[at]) ? collective(list[at], sweeps[sending])
                                                          : message(rank, list[at], sweeps));
      script.statements.back().region = region_of_[list[at].region];
      script.seconds.push_back(list[at].seconds);
    });
    for (const Loop& loop : loops) {
      for (std::uint32_t at = loop.begin + loop.body; at < loop.end(); ++at) {
        script.statements[at].peers = script.statements[at - loop.body].peers;
        script.statements[at].tags = script.statements[at - loop.body].tags;
      }
    }
    script.slots = assign_slots(*calls_, list, script);
    for (std::uint32_t step = 0; step <= calls_->steps; ++step) {
      const auto at = static_cast<std::uint32_t>(
          std::ranges::lower_bound(list, step, {}, &RecordedCall::step) - list.begin());
      const auto loop = std::ranges::upper_bound(loops, at, {}, &Loop::end);
      script.steps.push_back(loop != loops.end() && loop->begin < at ? loop->end() : at);
    }
    return script;
  }

 private:
  using RuleKey = std::tuple<std::uint32_t, trace::NameId, std::size_t>;

  /// One collective call, in all communicators of its kind. Its members have to agree on its size.
  struct Meeting {
    Volume volume;
    std::uint32_t step = 0;
    bool is_in_one_step = true;
  };

  template <typename Use>
  static void for_each_call(std::span<const RecordedCall> list, std::span<const FoundLoop> loops,
                            const Use& use) {
    for (std::uint32_t at = 0; at < list.size(); ++at) {
      loops = !loops.empty() && loops.front().end() == at ? loops.subspan(1) : loops;
      const bool is_inside = !loops.empty() && at >= loops.front().begin;
      use(at, is_inside ? loops.front().sweeps[(at - loops.front().begin) % loops.front().body]
                        : std::array<Peer, 2>());
    }
  }

  bool is_collective(const RecordedCall& call) const {
    return trace::is_collective(calls_->site_of(call).call);
  }

  void name_regions(const Recording& recording) {
    std::map<std::string, double> seconds;
    for (const auto& [name, work_s] : recording.work_s) {
      seconds[recording.leader_of(name)] += work_s;
    }
    std::vector<std::string>& names = scripts_->regions;
    std::ranges::transform(seconds, std::back_inserter(names), [](const auto& entry) { return entry.first; });
    std::erase(names, "other");
    std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return seconds[name]; });
    names.resize(std::min(names.size(), most_regions));
    if (names.size() < seconds.size()) {
      names.emplace_back("other");
    }
    region_of_.resize(recording.trace.names.size() + 1);
    for (const trace::NameId region : replay::regions_of(recording.trace)) {
      const auto found =
          std::ranges::find(names, recording.leader_of(replay::region_name(recording.trace, region)));
      region_of_[region] = static_cast<std::uint16_t>(std::min(found, names.end() - 1) - names.begin());
    }
  }

  void find_communicators(const trace::Trace& trace) {
    scripts_->communicators = {grid_.whole()};
    kinds_[0] = 0;
    std::map<std::pair<Axes, std::uint32_t>, std::uint32_t> numbers;
    for (const auto& [id, members] : calls_->communicators) {
      if (const std::optional<Axes> axes = axes_of(members, grid_);
          axes && numbers.size() + 1 < most_communicators) {
        kinds_[id] =
            number_of(numbers, {*axes, trace.communicators[id - 1].ordinal}, scripts_->communicators.size());
        scripts_->communicators.resize(numbers.size() + 1, *axes);
      }
    }
  }

  Meeting& next_meeting(const RecordedCall& call) {
    const std::pair kind(scripts_->exchanges[call.site],
                         kinds_.contains(call.communicator) ? kinds_[call.communicator] : 0);
    const std::size_t visit = visits_[kind]++;
    std::vector<Meeting>& all = meetings_[kind];
    all.resize(std::max(all.size(), visit + 1), {.step = call.step});
    return all[visit];
  }

  void add_to_meeting(const RecordedCall& call) {
    if (!is_collective(call)) {
      return;
    }
    Meeting& meeting = next_meeting(call);
    meeting.volume.add({1, call.bytes});
    meeting.is_in_one_step = meeting.is_in_one_step && meeting.step == call.step;
    if (const std::uint32_t exchange = scripts_->exchanges[call.site];
        !kinds_.contains(call.communicator) && std::ranges::count(scripts_->odd_exchanges, exchange) == 0) {
      scripts_->odd_exchanges.push_back(exchange);
    }
  }

  std::uint32_t number_of_peer(const Peer& peer) {
    const std::uint32_t number = number_of(peer_numbers_, peer, scripts_->peers.size());
    scripts_->peers.resize(peer_numbers_.size(), peer);
    return number;
  }

  std::uint32_t size_class(std::uint32_t site, Axes along, bool of_exchange) {
    const std::uint32_t number = number_of(size_numbers_, {site, along}, scripts_->sizes.size());
    if (number == scripts_->sizes.size()) {
      SizeClass& sizes = scripts_->sizes.emplace_back(SizeClass{.along = along});
      for (std::uint32_t other = 0; other < calls_->sites.size(); ++other) {
        if ((of_exchange ? scripts_->exchanges[other] : other) == site) {
          sizes.sites.push_back(calls_->sites[other]);
        }
      }
    }
    return number;
  }

  /// A root that does not sweep is taken to be the first member.
  Statement collective(const RecordedCall& call, const Peer& root) {
    const Meeting& meeting = next_meeting(call);
    const std::uint32_t kind = kinds_.contains(call.communicator) ? kinds_[call.communicator] : 0;
    return {.bytes = static_cast<float>(meeting.volume.bytes / meeting.volume.calls),
            .site = call.site,
            .peers = {root.move == Move::each ? number_of_peer(root) : 0},
            .sizes = size_class(scripts_->exchanges[call.site], 0, true),
            .communicator = static_cast<std::uint8_t>(kind),
            .joins_all = meeting.is_in_one_step && scripts_->communicators[kind] == grid_.whole()};
  }

  /// It goes on the world, so that of another communicator gets tags of its own.
  Statement message(int rank, const RecordedCall& call, const std::array<Peer, 2>& sweeps) {
    Statement statement{.bytes = call.bytes, .site = call.site};
    for (const std::size_t side : {sending, receiving}) {
      if (call.peers[side] >= 0) {
        statement.peers[side] =
            sweeps[side].sweeps() ? number_of_peer(sweeps[side]) : peer_of(rank, call, side);
        statement.tags[side] = call.communicator == 0
                                   ? call.tags[side]
                                   : own_tag(scripts_->exchanges[call.site], call.tags[side]);
      }
    }
    if (call.peers[sending] >= 0) {
      statement.sizes = size_class(call.site, grid_.between(rank, call.peers[sending]), false);
    }
    return statement;
  }

  std::uint32_t peer_of(int rank, const RecordedCall& call, std::size_t side) {
    const RuleKey key{call.site, call.region, side};
    std::uint32_t& number = known_peers_[{key, call.peers[side]}];
    if (number == 0) {
      const auto rules = rules_.try_emplace(key, grid_, side).first;
      number = number_of_peer(rules->second.of({rank, call.peers[side]}));
    }
    return number;
  }

  const Calls* calls_;
  Grid grid_;
  Scripts* scripts_;
  std::vector<std::uint16_t> region_of_;
  /// For the communicators that lie along axes.
  std::map<std::uint32_t, std::uint32_t> kinds_;
  std::map<RuleKey, PeerRules> rules_;
  std::map<Peer, std::uint32_t> peer_numbers_{{{}, 0}};
  std::map<std::pair<std::uint32_t, Axes>, std::uint32_t> size_numbers_;
  /// By exchange and kind of communicator.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Meeting>> meetings_;

  // Of the rank at hand.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> visits_;
  std::map<std::pair<RuleKey, int>, std::uint32_t> known_peers_;
};

}  // namespace

Scripts::Scripts(Calls calls, const Evidence& base, const Growth& growth, bool by_rules)
    : sites(calls.sites), exchanges(find_exchanges(calls)) {
  const auto loops =
      by_rules ? find_loops(calls, base, growth) : std::vector<std::vector<FoundLoop>>(calls.ranks.size());
  Writer writer(calls, base, *this);
  if (by_rules) {
    writer.find_rules(loops);
  }
  for (std::size_t rank = 0; rank < loops.size(); ++rank) {
    ranks.push_back(writer.write(static_cast<int>(rank), loops[rank]));
    calls.ranks[rank] = std::vector<RecordedCall>();
  }
}

void Scripts::drop(std::uint32_t exchange) {
  std::vector<Peer> used(peers.size());
  for (Script& script : ranks) {
    for (Statement& statement : script.statements) {
      statement = exchanges[statement.site] == exchange ? Statement{.region = statement.region} : statement;
      std::ranges::for_each(statement.peers, [&](std::uint32_t peer) { used[peer] = peers[peer]; });
    }
  }
  peers = std::move(used);
}

void Scripts::ignore_tags(std::uint32_t exchange) {
  for (Script& script : ranks) {
    for (Statement& statement : script.statements) {
      if (exchanges[statement.site] == exchange) {
        statement.tags.fill(own_tag(exchange, 0));
      }
    }
  }
}

}  // namespace wavescale::predict
