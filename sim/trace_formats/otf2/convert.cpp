#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <set>
#include <unordered_map>

#include <wavescale/trace/labeller.hpp>
#include <wavescale/trace_formats/otf2/collectives.hpp>
#include <wavescale/trace_formats/otf2/convert.hpp>

namespace wavescale::trace_formats::otf2 {
namespace {

using Kind = Record::Kind;
using trace::Call;
using trace::Mode;

/// A communicator, as one rank sees it.
struct Place {
  const CommunicatorDefinition* definition;
  trace::GroupRank seat;
  /// The recorder's.
  int number = trace::world;
  std::size_t collectives = 0;
  /// MPI_COMM_SELF has one definition, and is another communicator on each rank.
  std::pair<std::uint32_t, int> identity;

  int member(std::uint32_t named) const {
    const std::vector<int>& members = definition->members;
    return static_cast<int>(definition->world_numbering && !members.empty()
                                ? std::ranges::find(members, static_cast<int>(named)) - members.begin()
                                : std::min<std::int64_t>(named, INT32_MAX));
  }
};

using Places = std::map<std::uint32_t, Place>;

/// What has to be known of all ranks first.
struct Survey {
  /// For each communicator, in the order in which they are called.
  std::map<std::pair<std::uint32_t, int>, std::deque<CollectiveSizes>> collectives;
  std::set<std::string_view> calls_with_records;
};

Places places_of(const Archive& archive, int rank) {
  Places places;
  for (const auto& [id, definition] : archive.communicators()) {
    const std::vector<int>& members = definition.members;
    if (const auto seat = std::ranges::find(members, rank); seat != members.end() || members.empty()) {
      places.emplace(
          id, Place{&definition,
                    {static_cast<int>(seat - members.begin()), std::max(static_cast<int>(members.size()), 1)},
                    trace::world,
                    0,
                    {id, members.empty() ? rank : 0}});
    }
  }
  return places;
}

/// Visits a rank's calls with each request's outcome moved to where it starts, which takes a pass of its own.
void for_each_resolved_call(Archive& archive, int rank, const std::function<void(const MpiCall&)>& visit) {
  std::deque<Record> outcomes;
  std::unordered_map<std::uint64_t, Record*> open;
  archive.for_each_call(rank, [&](const MpiCall& call) {
    for (const Record& record : call.records) {
      if (record.kind == Kind::started) {
        open[record.request] = &outcomes.emplace_back(record);
      } else if (const auto start = open.find(record.request); record.has_request && start != open.end()) {
        *start->second = record;
        open.erase(start);
      }
    }
  });
  archive.for_each_call(rank, [&](const MpiCall& given) {
    MpiCall call = given;
    for (Record& record : call.records) {
      if (record.kind == Kind::started) {
        const bool known = outcomes.front().kind == Kind::recv || outcomes.front().kind == Kind::collective;
        record = known ? outcomes.front() : record;
        record.was_cancelled = outcomes.front().kind == Kind::cancelled;
        outcomes.pop_front();
      } else if (record.has_request && (record.kind == Kind::recv || record.kind == Kind::collective)) {
        record.kind = Kind::completed;
      }
    }
    visit(call);
  });
}

Survey survey_of(Archive& archive) {
  Survey all;
  for (int rank = 0; rank < archive.ranks(); ++rank) {
    Places places = places_of(archive, rank);
    for_each_resolved_call(archive, rank, [&](const MpiCall& call) {
      for (const Record& record : call.records) {
        all.calls_with_records.insert(call.name);
        if (const auto place = places.find(record.communicator);
            record.kind == Kind::collective && place != places.end()) {
          std::deque<CollectiveSizes>& sizes = all.collectives[place->second.identity];
          sizes.resize(std::max(sizes.size(), place->second.collectives + 1));
          sizes[place->second.collectives++].add(record, place->second.seat);
        }
      }
    });
  }
  return all;
}

Call named_call(std::string_view name, Call otherwise) {
  using enum Call;
  constexpr auto calls = std::to_array<std::pair<std::string_view, Call>>(
      {{"MPI_Init", init},         {"MPI_Init_thread", init},  {"MPI_Finalize", finalize},
       {"MPI_Ssend", ssend},       {"MPI_Issend", ssend},      {"MPI_Bsend", bsend},
       {"MPI_Ibsend", bsend},      {"MPI_Rsend", rsend},       {"MPI_Irsend", rsend},
       {"MPI_Wait", wait},         {"MPI_Waitall", waitall},   {"MPI_Waitany", waitany},
       {"MPI_Waitsome", waitsome}, {"MPI_Test", test},         {"MPI_Testall", testall},
       {"MPI_Testany", testany},   {"MPI_Testsome", testsome}, {"MPI_Request_free", request_free},
       {"MPI_Probe", probe},       {"MPI_Mprobe", probe},      {"MPI_Iprobe", poll},
       {"MPI_Improbe", poll}});
  const auto* const found = std::ranges::find(calls, name, &std::pair<std::string_view, Call>::first);
  return found == calls.end() ? otherwise : found->second;
}

bool begins_with_any(std::string_view name, std::initializer_list<std::string_view> stems) {
  return std::ranges::any_of(stems, [&](std::string_view stem) { return name.substr(4).starts_with(stem); });
}

/// With MPI_PROC_NULL these rightly have no record.
bool is_point_to_point(std::string_view name) {
  return begins_with_any(name, {"Send", "Bsend", "Ssend", "Rsend", "Isend", "Ibsend", "Issend", "Irsend",
                                "Recv", "Irecv", "Mrecv", "Imrecv"}) &&
         !name.ends_with("_init");
}

bool communicates_otherwise(std::string_view name) {
  const bool is_local = begins_with_any(name, {"Alloc_mem", "Reduce_local", "Win_get_", "Win_set_",
                                               "File_get_", "Comm_create_keyval", "Comm_create_errhandler"});
  return name == "MPI_Get" || (!is_local && begins_with_any(name, {"Win_",         "File_",
                                                                   "Put",          "Rput",
                                                                   "Rget",         "Accumulate",
                                                                   "Raccumulate",  "Get_accumulate",
                                                                   "Fetch_and_op", "Compare_and_swap",
                                                                   "All",          "Barrier",
                                                                   "Bcast",        "Gather",
                                                                   "Scatter",      "Reduce",
                                                                   "Scan",         "Exscan",
                                                                   "Neighbor_",    "Iall",
                                                                   "Ibarrier",     "Ibcast",
                                                                   "Igather",      "Iscatter",
                                                                   "Ireduce",      "Iscan",
                                                                   "Iexscan",      "Ineighbor_",
                                                                   "Start",        "Psend",
                                                                   "Precv",        "Pready",
                                                                   "Comm_spawn",   "Comm_accept",
                                                                   "Comm_connect", "Comm_create",
                                                                   "Comm_dup",     "Comm_idup",
                                                                   "Comm_split",   "Intercomm_",
                                                                   "Cart_create",  "Cart_sub",
                                                                   "Graph_create", "Dist_graph_create"}));
}

class RankConverter {
 public:
  RankConverter(const Archive& archive, int rank, const Survey& survey, trace::RecorderSettings settings)
      : recorder_(rank, archive.ranks(), settings), places_(places_of(archive, rank)), survey_(survey) {
    recorder_.labeller();
    bool has_world = false;
    for (auto& [id, place] : places_) {
      const std::vector<int>& members = place.definition->members;
      if (has_world || std::ssize(members) != archive.ranks() || !std::ranges::is_sorted(members)) {
        place.number =
            recorder_.add_communicator(members.empty() ? std::span(&rank, 1) : std::span<const int>(members));
      } else {
        has_world = true;
      }
    }
  }

  void add(const MpiCall& call) {
    if (call.overlaps) {
      recorder_.unrecorded(trace::overlapping_calls);
    }
    std::vector<Started> events;
    trace::Event completion{.call = named_call(call.name, Call::waitall)};
    for (const Record& record : call.records) {
      if (record.kind == Kind::completed || record.kind == Kind::cancelled) {
        complete(record, completion);
      } else {
        events.push_back({event_of(record, call.name), record.request});
      }
    }
    join_sendrecv(events);
    if (!completion.completed.empty()) {
      completion.call = trace::completes(completion.call) ? completion.call : Call::waitall;
      events.push_back({completion});
    } else if (const auto bare = events.empty() ? bare_call(call.name) : std::nullopt) {
      events.push_back({{.call = *bare}});
    }
    for (const auto& [function, ns] : call.work_ns) {
      work_ns_[function] += ns;
    }
    if (events.empty()) {
      return;  // a local call, whose time counts as computing
    }
    // The clock starts at MPI_Init, which the ranks leave together.
    const bool first = !ended_ns_ && events.front().event.call == Call::init;
    events.front().event.compute_ns =
        call.began_ns - std::min(ended_ns_.value_or(call.began_ns), call.began_ns);
    events.back().event.duration_ns = first ? 0 : call.ended_ns - call.began_ns;
    ended_ns_ = call.ended_ns;
    const trace::NameId region = split_work(events.front().event.compute_ns);
    for (const auto& [event, request] : events) {
      const trace::RequestId id = recorder_.record(event);
      if (event.mode != Mode::blocking) {
        requests_[request] = id;
      }
    }
    trace::Labeller& labeller = recorder_.labeller();
    labeller.locate(labeller.name(call.caller.empty() || call.name.empty()
                                      ? std::string(call.name)
                                      : fmt::format("{} in {}", call.name, call.caller)),
                    region);
  }

  trace::Trace finish() && { return std::move(recorder_).finish(); }

 private:
  struct Started {
    trace::Event event;
    /// OTF2's.
    std::uint64_t request = 0;
  };

  /// Gives a piece to each function with a fair share of the computing. Returns the largest, which has the
  /// rest.
  trace::NameId split_work(std::uint64_t compute_ns) {
    constexpr std::uint64_t least_share = 50;  // one in so many
    trace::Labeller& labeller = recorder_.labeller();
    const auto work = std::exchange(work_ns_, {});
    const auto largest = std::ranges::max_element(work, {}, [](const auto& entry) { return entry.second; });
    for (const auto& [function, ns] : work) {
      if (function != largest->first && compute_ns > 0 && ns > compute_ns / least_share) {
        labeller.split(labeller.name(function), ns);
      }
    }
    return work.empty() ? 0 : labeller.name(largest->first);
  }

  static void join_sendrecv(std::vector<Started>& events) {
    if (events.size() == 2 && events[0].event.mode == Mode::blocking && events[0].event.call == Call::send &&
        events[1].event.call == Call::recv) {
      events[0].event.call = Call::sendrecv;
      events[0].event.recv = events[1].event.recv;
      events.pop_back();
    }
  }

  std::optional<Call> bare_call(std::string_view name) {
    if (communicates_otherwise(name) ||
        (is_point_to_point(name) && !survey_.calls_with_records.contains(name))) {
      recorder_.unrecorded(name);
      return Call::unrecorded;
    }
    const Call call = named_call(name, Call::remark);
    if (call >= Call::test && call <= Call::testsome) {
      return Call::poll;
    }
    return call == Call::remark || trace::sends(call) ? std::nullopt : std::optional(call);
  }

  void complete(const Record& record, trace::Event& completion) {
    if (const auto request = requests_.extract(record.request)) {
      if (record.kind == Kind::cancelled) {
        recorder_.cancelled(request.mapped());
      }
      completion.completed.push_back(request.mapped());
    }
  }

  trace::Event event_of(const Record& record, std::string_view name) {
    const Mode started = name.starts_with("MPI_Start") ? Mode::persistent : Mode::nonblocking;
    trace::Event event{.call = Call::recv, .mode = record.has_request ? started : Mode::blocking};
    if (record.kind == Kind::started) {
      if (!record.was_cancelled) {
        recorder_.unrecorded(fmt::format("{} whose request never completed", name));
      }
      return event;  // OTF2 says only then what it was
    }
    const auto found = places_.find(record.communicator);
    if (found == places_.end()) {
      recorder_.unrecorded(fmt::format("{} on an intercommunicator", name));
      event.call = Call::unrecorded;
      return event;
    }
    Place& place = found->second;
    event.communicator = place.number;
    const trace::Side message{place.member(record.peer), static_cast<int>(record.tag),
                              static_cast<std::int64_t>(record.sent)};
    if (record.kind == Kind::send) {
      event.call = trace::sends(named_call(name, Call::send)) ? named_call(name, Call::send) : Call::send;
      event.send = message;
    } else if (record.kind == Kind::recv) {
      event.recv = message;
    } else {
      fill_collective(record, place, event);
    }
    return event;
  }

  void fill_collective(const Record& record, Place& place, trace::Event& event) {
    const CollectiveSizes& sizes = survey_.collectives.at(place.identity)[place.collectives++];
    event.call = record.collective;
    event.root = trace::has_root(event.call) ? place.member(record.peer) : 0;
    if (event.call > Call::comm_create && event.call != Call::remark) {
      sizes.fill(event, place.seat);
    }
    if (event.call == Call::alltoallv) {
      recorder_.unrecorded("MPI_Alltoallv's sizes for each peer (estimated from its totals)");
    }
  }

  trace::Recorder recorder_;
  Places places_;
  const Survey& survey_;
  std::unordered_map<std::uint64_t, trace::RequestId> requests_;
  std::optional<std::uint64_t> ended_ns_;
  /// By function, since the last event.
  std::map<std::string_view, std::uint64_t> work_ns_;
};

}  // namespace

trace::Trace convert(const std::filesystem::path& anchor, trace::RecorderSettings settings) {
  Archive archive(anchor);
  const Survey survey = survey_of(archive);
  trace::Merger merger;
  for (int rank = 0; rank < archive.ranks(); ++rank) {
    RankConverter converter(archive, rank, survey, settings);
    for_each_resolved_call(archive, rank, [&](const MpiCall& call) {
      try {
        converter.add(call);
      } catch (const Error& error) {
        throw InputError("{} is inconsistent: {}", anchor.string(), error.what());
      }
    });
    merger.add(std::move(converter).finish());
  }
  return std::move(merger).finish();
}

}  // namespace wavescale::trace_formats::otf2
