#include <algorithm>

#include <wavescale/load/layout.hpp>
#include <wavescale/study/diagnosis/delays.hpp>
#include <wavescale/study/diagnosis/meetings.hpp>
#include <wavescale/study/diagnosis/waits.hpp>

namespace wavescale::diagnosis {
namespace {

constexpr std::size_t most_listed = 64;
constexpr std::size_t map_side = 64;
constexpr std::size_t timeline_ranks = 32;
constexpr std::size_t slices_a_rank = 400;
constexpr std::size_t least_links = 1U << 20U;

/// The first of the regions.
constexpr std::uint32_t communication = 0;

using ByRank = std::unordered_map<int, double>;

std::vector<RankSeconds> longest_of(const ByRank& seconds) {
  std::vector<RankSeconds> ranks;
  for (const auto& [rank, own] : seconds) {
    ranks.push_back({rank, own});
  }
  std::ranges::sort(ranks, {}, [](const RankSeconds& one) { return std::pair(-one.seconds, one.rank); });
  ranks.resize(std::min(ranks.size(), most_listed));
  return ranks;
}

/// What all ranks add to.
struct Ledger {
  struct Waits {
    double seconds = 0;
    ByRank ranks;
    ByRank waits_for;
  };
  /// Without a call site's name, the call and the region before it stand for that.
  using Site = std::tuple<WaitKind, trace::NameId, trace::Call, std::uint32_t>;

  Ledger(const replay::Replay& replay, const WaitSettings& wanted)
      : trace(&replay.trace()),
        settings(&wanted),
        region_of(std::max<std::size_t>(trace->names.size(), 1)),
        ignores_envelopes(trace->header.origin == trace::Origin::text &&
                          replay.summary().wildcard_sources + replay.summary().wildcard_tags > 0),
        paths(static_cast<std::size_t>(trace->ranks())),
        delays(region_of.size() + 1) {
    std::map<std::string, std::uint32_t> numbers;
    for (const trace::NameId id : replay::regions_of(*trace)) {
      std::string name = replay::region_name(*trace, id);
      name = wanted.joined.contains(name) ? wanted.joined.at(name) : name;
      region_of[id] = numbers.try_emplace(name, regions.size()).first->second;
      if (region_of[id] == regions.size()) {
        regions.push_back(name);
      }
    }
    region_s.resize(regions.size());
    found.ranks_a_row = divide_up(paths.size(), map_side);
    found.who_for_whom =
        Matrix(divide_up(paths.size(), found.ranks_a_row), divide_up(paths.size(), found.ranks_a_row));
    const std::size_t shown = std::min(paths.size(), timeline_ranks);
    const std::size_t first = std::min(std::max(static_cast<std::size_t>(wanted.rank), shown / 2) - shown / 2,
                                       paths.size() - shown);
    found.timeline = {.step = wanted.step, .ranks = {first, first + shown}};
  }

  void extend(int rank, Link link) {
    Path& path = paths[static_cast<std::size_t>(rank)];
    region_s[link.region] += link.seconds;
    link.rank = rank;
    link.before = std::move(path);
    path = new Link(std::move(link));
    if (++new_links > std::max(least_links, 2 * old_links)) {
      old_links = shorten(paths, ++rounds);
      new_links = 0;
    }
  }

  const trace::Trace* trace;
  const WaitSettings* settings;
  std::vector<std::string> regions{"(communication)"};
  /// By the trace's names.
  std::vector<std::uint32_t> region_of;
  std::vector<double> region_s;
  std::unordered_map<std::uint64_t, std::uint32_t> places;
  /// A text does not say what its wildcards matched, so a rank's messages are taken in order.
  bool ignores_envelopes;

  std::vector<Path> paths;
  std::size_t new_links = 0;
  std::size_t old_links = 0;
  std::uint32_t rounds = 0;
  Channels channels;
  Gatherings gatherings;
  Delays delays;
  std::map<Site, Waits> waits;
  /// Where the timeline ends, if a rank has filled its row.
  double cut_at_s = HUGE_VAL;
  Waiting found;
};

class Watcher final : public replay::Observer {
 public:
  Watcher(Ledger& ledger, int rank) : ledger_(&ledger), rank_(rank) {}

  void begin_work(const replay::Work& work) override {
    region_ = ledger_->region_of[work.region];
    step_ = work.step;
    place_ = place_ * 0x9E3779B97F4A7C15U + work.region;
  }

  Comm::Operation compute(Comm& comm, double seconds) override {
    const std::uint32_t place = ledger_->places.try_emplace(place_, ledger_->places.size()).first->second;
    ledger_->delays.observe(place, seconds);
    const double now = comm.clock();
    ledger_->extend(rank_, {.ended_s = now + seconds,
                            .seconds = seconds,
                            .region = region_,
                            .place = place,
                            .is_shown = show(ledger_->regions[region_], false, now, now + seconds)});
    return comm.compute(seconds);
  }

  bool begin_call(const Comm& comm, const trace::Reader& reader) override {
    began_s_ = comm.clock();
    Needs needs = needs_of(reader);
    if (reader.event().mode == trace::Mode::blocking) {
      blocking_ = std::move(needs);
    } else {
      open_.emplace(reader.request(), std::move(needs));
    }
    return true;
  }

  void end_call(const Comm& comm, const trace::Reader& reader) override {
    const double now = comm.clock();
    Latest latest{began_s_, now};
    latest.consider(blocking_);
    for (const trace::RequestId request : reader.event().completed) {
      if (const auto needs = open_.extract(request);
          needs && reader.event().call != trace::Call::request_free) {
        latest.consider(needs.mapped());
      }
    }
    // A text does not always say which it completed.
    for (auto open = open_.begin(); reader.event().unnamed > 0 && open != open_.end(); ++open) {
      latest.consider(open->second);
    }
    blocking_ = {};
    if (latest.at_s > began_s_) {
      add_wait(reader, latest);
    }
    if (now > latest.at_s) {
      ledger_->extend(rank_, {.ended_s = now,
                              .seconds = now - latest.at_s,
                              .region = communication,
                              .is_shown = show(ledger_->regions[communication], false, latest.at_s, now)});
    }
    place_ = std::uint64_t{reader.call_site()} << 8U | static_cast<std::uint64_t>(reader.event().call);
  }

 private:
  struct Needs {
    std::shared_ptr<Message> sent;
    std::shared_ptr<Message> received;
    std::shared_ptr<Gathering> gathering;
  };

  /// The last of the calls that one has needed.
  struct Latest {
    double at_s;
    double until_s;
    int rank = 0;
    Path path;
    WaitKind kind = WaitKind::late_sender;

    void consider(const Arrival& arrival, WaitKind its_kind) {
      if (arrival.at_s > at_s && arrival.at_s <= until_s) {
        *this = {arrival.at_s, until_s, arrival.rank, arrival.path, its_kind};
      }
    }

    void consider(const Needs& needs) {
      if (needs.received && needs.received->ends[0]) {
        consider(*needs.received->ends[0], WaitKind::late_sender);
      }
      if (needs.sent && needs.sent->ends[1]) {
        consider(*needs.sent->ends[1], WaitKind::late_receiver);
      }
      if (needs.gathering) {
        consider(needs.gathering->last_until(until_s), WaitKind::collective);
      }
    }
  };

  Needs needs_of(const trace::Reader& reader) {
    const trace::Event& event = reader.event();
    const trace::CommunicatorView& communicator = reader.communicator();
    const auto arrival = [&] {
      return Arrival{began_s_, rank_, ledger_->paths[static_cast<std::size_t>(rank_)]};
    };
    const auto post = [&](const trace::Side& side, bool receiving) -> std::shared_ptr<Message> {
      const int peer = communicator.world_rank(side.peer);
      const int receiver = receiving ? rank_ : peer;
      if (peer == trace::no_peer || event.cancelled) {
        return nullptr;
      }
      return ledger_->channels.post(ledger_->ignores_envelopes
                                        ? Channels::Key{receiver}
                                        : Channels::Key{receiver, receiving ? peer : rank_, side.tag,
                                                        static_cast<int>(communicator.id)},
                                    receiving, arrival());
    };
    Needs needs;
    if (trace::is_collective(event.call)) {
      needs.gathering = ledger_->gatherings.join(communicator.id, collectives_[communicator.id]++,
                                                 communicator.size(), arrival());
    }
    needs.sent = trace::sends(event.call) ? post(event.send, false) : nullptr;
    needs.received = trace::receives(event.call) ? post(event.recv, true) : nullptr;
    if (event.send.bytes() <= ledger_->settings->eager_limit) {
      needs.sent.reset();
    }
    return needs;
  }

  void add_wait(const trace::Reader& reader, Latest& latest) {
    const double seconds = latest.at_s - began_s_;
    const bool names_site = reader.call_site() != 0;
    Ledger::Waits& waits =
        ledger_->waits[{latest.kind, reader.call_site(), reader.event().call, names_site ? 0 : region_}];
    waits.seconds += seconds;
    waits.ranks[rank_] += seconds;
    waits.waits_for[latest.rank] += seconds;
    Waiting& found = ledger_->found;
    found.who_for_whom(static_cast<std::size_t>(rank_) / found.ranks_a_row,
                       static_cast<std::size_t>(latest.rank) / found.ranks_a_row) += seconds;
    show(wait_kind_names.at(static_cast<std::size_t>(latest.kind)), true, began_s_, latest.at_s);
    Path& own = ledger_->paths[static_cast<std::size_t>(rank_)];
    untraced_s_ += seconds;
    if (untraced_s_ >= ledger_->settings->least_traced_s) {
      ledger_->delays.trace_back(own, latest.path, latest.rank, std::exchange(untraced_s_, 0));
    }
    own = std::move(latest.path);
  }

  /// Adds it to the timeline, if it belongs there.
  bool show(std::string_view what, bool is_wait, double began_s, double ended_s) {
    StepTimeline& timeline = ledger_->found.timeline;
    const auto row = static_cast<std::size_t>(rank_);
    if (step_ != timeline.step || row < timeline.ranks.begin || row >= timeline.ranks.end ||
        began_s >= ledger_->cut_at_s) {
      return false;
    }
    if (slices_ > 0 && timeline.slices[last_slice_].what == what) {
      timeline.slices[last_slice_].ended_s = ended_s;
    } else {
      last_slice_ = timeline.slices.size();
      timeline.slices.push_back({rank_, std::string(what), is_wait, began_s, ended_s});
      ++slices_;
    }
    if (slices_ == slices_a_rank || ++shown_links_ == 100 * slices_a_rank) {
      ledger_->cut_at_s = std::min(ledger_->cut_at_s, ended_s);
    }
    return true;
  }

  Ledger* ledger_;
  int rank_;
  std::uint32_t region_ = 0;
  std::uint32_t step_ = 0;
  /// A hash of the last call's site, and of the regions since.
  std::uint64_t place_ = 0;
  double began_s_ = 0;
  Needs blocking_;
  PooledMap<trace::RequestId, Needs> open_;
  /// How many it has begun on each communicator.
  std::map<std::uint32_t, std::uint64_t> collectives_;
  double untraced_s_ = 0;
  std::size_t slices_ = 0;
  std::size_t last_slice_ = 0;
  std::size_t shown_links_ = 0;
};

void list_waits(Ledger& ledger) {
  double all_s = 0;
  for (const auto& [site, waits] : ledger.waits) {
    const auto [kind, name, call, region] = site;
    const std::string unnamed = ledger.trace->names.empty()
                                    ? name_of(call)
                                    : fmt::format("{} after {}", name_of(call), ledger.regions[region]);
    ledger.found.waits.push_back({kind, name != 0 ? ledger.trace->name_of(name) : unnamed, waits.seconds,
                                  longest_of(waits.ranks), longest_of(waits.waits_for)});
    all_s += waits.seconds;
  }
  std::ranges::stable_sort(ledger.found.waits, std::greater(), &Wait::seconds);
  std::vector<Delay>& delays = ledger.found.delays;
  for (const auto& [key, cost] : ledger.delays.costs()) {
    if (cost.seconds > 0) {
      delays.push_back(
          {ledger.regions[key & UINT32_MAX], static_cast<int>(key >> 32U), cost.seconds, cost.indirect_s});
    }
  }
  std::ranges::sort(delays, [](const Delay& one, const Delay& other) {
    return std::tie(other.seconds, one.rank, one.region) < std::tie(one.seconds, other.rank, other.region);
  });
  delays.resize(std::min(delays.size(), most_listed));
  ledger.found.in_turn = all_s > 0 ? ledger.delays.in_turn_s() / all_s : 0;
}

void follow_critical_path(Ledger& ledger, std::span<const double> finish_s) {
  const auto last = std::ranges::max_element(finish_s);
  std::vector<ByRank> by_region(ledger.regions.size());
  StepTimeline& timeline = ledger.found.timeline;
  for (const Link* link = ledger.paths[static_cast<std::size_t>(last - finish_s.begin())].get();
       link != nullptr; link = link->before.get()) {
    by_region[link->region][link->rank] += link->seconds;
    if (link->is_shown && !timeline.path.empty() && timeline.path.back().rank == link->rank) {
      timeline.path.back().began_s = link->ended_s - link->seconds;
    } else if (link->is_shown) {
      timeline.path.push_back(
          {.rank = link->rank, .began_s = link->ended_s - link->seconds, .ended_s = link->ended_s});
    }
  }
  std::ranges::reverse(timeline.path);
  timeline.is_cut = ledger.cut_at_s < HUGE_VAL;
  for (std::vector<StepTimeline::Slice>* slices : {&timeline.slices, &timeline.path}) {
    std::erase_if(*slices,
                  [&](const StepTimeline::Slice& slice) { return slice.began_s >= ledger.cut_at_s; });
    std::ranges::for_each(*slices, [&](StepTimeline::Slice& slice) {
      slice.ended_s = std::min(slice.ended_s, ledger.cut_at_s);
    });
  }
  CriticalPath& path = ledger.found.critical_path = {*last};
  for (std::size_t region = 0; region < by_region.size(); ++region) {
    if (!by_region[region].empty()) {
      PathRegion& part = path.regions.emplace_back(PathRegion{
          ledger.regions[region], 0, ledger.region_s[region] / static_cast<double>(finish_s.size()),
          longest_of(by_region[region])});
      std::ranges::for_each(by_region[region], [&](const auto& entry) { part.seconds += entry.second; });
    }
  }
  std::ranges::stable_sort(path.regions, std::greater(), &PathRegion::seconds);
}

}  // namespace

Waiting find_waits(replay::Replay& replay, engine::Engine& engine, const WaitSettings& settings) {
  Ledger ledger(replay, settings);
  std::vector<Watcher> watchers;
  watchers.reserve(ledger.paths.size());
  for (int rank = 0; rank < replay.trace().ranks(); ++rank) {
    watchers.emplace_back(ledger, rank);
  }
  const engine::Simulated simulated = engine.run(
      [&](Comm& comm) { return replay.run(comm, watchers[static_cast<std::size_t>(comm.rank())]); });
  list_waits(ledger);
  follow_critical_path(ledger, simulated.finish_s);
  return std::move(ledger.found);
}

}  // namespace wavescale::diagnosis
