#include <algorithm>
#include <array>
#include <cstdarg>
#include <exception>
#include <unordered_map>

#include <otf2/otf2.h>

#include <wavescale/base/files.hpp>
#include <wavescale/trace_formats/otf2/archive.hpp>
#include <wavescale/trace_formats/otf2/threads.hpp>

namespace wavescale::trace_formats::otf2 {
namespace {

using Kind = Record::Kind;
using trace::Call;

struct Group {
  OTF2_GroupType type;
  OTF2_GroupFlag flags;
  std::vector<std::uint64_t> members;
};

struct Definitions {
  double ticks_per_ns = 1;
  std::uint64_t first_tick = 0;
  std::unordered_map<OTF2_StringRef, std::string> strings;
  std::unordered_map<OTF2_RegionRef, OTF2_StringRef> region_names;
  /// MPI's only.
  std::map<OTF2_GroupRef, Group> groups;
  std::map<OTF2_CommRef, OTF2_GroupRef> communicators;
  /// Of the threads that have events.
  std::map<OTF2_LocationRef, OTF2_LocationGroupRef> processes;
};

/// Gathers records into calls. libotf2 is C, so what the visitor throws is carried past it.
struct Collector {
  const Definitions& definitions;
  const std::unordered_map<OTF2_RegionRef, std::string_view>& mpi_regions;
  const std::unordered_map<OTF2_RegionRef, std::string_view>& region_names;
  const std::function<void(const MpiCall&)>& visit;
  MpiCall call;
  int depth = 0;
  std::exception_ptr failure;
  /// The program's own that are running, and since when the innermost is.
  std::vector<std::string_view> functions;
  std::uint64_t working_since_ns = 0;

  void account_until(std::uint64_t now_ns) {
    const std::string_view function = functions.empty() ? "" : functions.back();
    auto entry = std::ranges::find_if(call.work_ns,
                                      [&](const auto& one) { return one.first.data() == function.data(); });
    entry = entry != call.work_ns.end() ? entry : call.work_ns.emplace(entry, function, 0);
    entry->second += now_ns - std::min(std::exchange(working_since_ns, now_ns), now_ns);
    call.caller = function;
  }

  void cross_function(OTF2_TimeStamp time, OTF2_RegionRef region, bool entering) {
    account_until(nanoseconds(time));
    if (entering) {
      const auto name = region_names.find(region);
      functions.push_back(name == region_names.end() ? "" : name->second);
    } else if (!functions.empty()) {
      functions.pop_back();
    }
  }

  std::uint64_t nanoseconds(OTF2_TimeStamp time) const {
    const double since =
        static_cast<double>(time - std::min(time, definitions.first_tick)) / definitions.ticks_per_ns;
    return static_cast<std::uint64_t>(std::min(since + 0.5, 0x1p62));
  }

  OTF2_CallbackCode end_call(OTF2_TimeStamp time) {
    call.ended_ns = std::max(nanoseconds(time), call.began_ns);
    // Score-P notes these as making and freeing the world.
    if (call.name.starts_with("MPI_Init") || call.name == "MPI_Finalize") {
      call.records.clear();
    }
    try {
      visit(call);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    call.records.clear();
    call.work_ns.clear();
    working_since_ns = call.ended_ns;
    return failure ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
  }

  OTF2_CallbackCode cross(OTF2_TimeStamp time, OTF2_RegionRef region, bool entering) {
    const auto name = mpi_regions.find(region);
    if (name == mpi_regions.end() && depth == 0) {
      cross_function(time, region, entering);
    }
    if (name == mpi_regions.end() || (!entering && depth == 0)) {
      return OTF2_CALLBACK_SUCCESS;
    }
    if (depth == 0) {
      call.name = name->second;
      call.began_ns = nanoseconds(time);
      account_until(call.began_ns);
    }
    depth += entering ? 1 : -1;
    return depth == 0 ? end_call(time) : OTF2_CALLBACK_SUCCESS;
  }

  OTF2_CallbackCode add(OTF2_TimeStamp time, const Record& record) {
    call.records.push_back(record);
    if (depth > 0) {
      return OTF2_CALLBACK_SUCCESS;
    }
    call.name = {};
    call.began_ns = nanoseconds(time);
    account_until(call.began_ns);
    return end_call(time);
  }
};

Call call_of(OTF2_CollectiveOp operation) {
  using enum Call;
  static_assert(OTF2_COLLECTIVE_OP_CREATE_HANDLE == 17);
  constexpr std::array calls{barrier,
                             bcast,
                             gather,
                             gatherv,
                             scatter,
                             scatterv,
                             allgather,
                             allgatherv,
                             alltoall,
                             alltoallv,
                             alltoallv,
                             allreduce,
                             reduce,
                             reduce_scatter,
                             scan,
                             exscan,
                             reduce_scatter_block,
                             comm_create};
  return operation < calls.size() ? calls.at(operation) : remark;
}

/// An event's callback, from a function of its own fields to a record.
template <auto make_record, typename... Fields>
OTF2_CallbackCode on_event(OTF2_LocationRef /*location*/, OTF2_TimeStamp time, std::uint64_t /*position*/,
                           void* collector, OTF2_AttributeList* /*attributes*/, Fields... fields) {
  return static_cast<Collector*>(collector)->add(time, make_record(fields...));
}

template <bool entering>
OTF2_CallbackCode on_region(OTF2_LocationRef /*location*/, OTF2_TimeStamp time, std::uint64_t /*position*/,
                            void* collector, OTF2_AttributeList* /*attributes*/, OTF2_RegionRef region) {
  return static_cast<Collector*>(collector)->cross(time, region, entering);
}

template <Kind kind>
constexpr auto message = [](std::uint32_t peer, OTF2_CommRef communicator, std::uint32_t tag,
                            std::uint64_t bytes, auto... request) {
  return Record{kind, sizeof...(request) > 0, (request + ... + 0U), communicator, peer, tag, bytes, bytes};
};

template <Kind kind>
constexpr auto about_request = [](std::uint64_t request) { return Record{kind, true, request}; };

constexpr auto collective = [](OTF2_CollectiveOp operation, OTF2_CommRef communicator, std::uint32_t root,
                               std::uint64_t sent, std::uint64_t received, auto... request) {
  return Record{Kind::collective, sizeof...(request) > 0, (request + ... + 0U), communicator, root, 0, sent,
                received,         call_of(operation)};
};

auto event_callbacks() {
  std::unique_ptr<OTF2_EvtReaderCallbacks, void (*)(OTF2_EvtReaderCallbacks*)> owner(
      OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete);
  OTF2_EvtReaderCallbacks* const all = owner.get();
  OTF2_EvtReaderCallbacks_SetEnterCallback(all, on_region<true>);
  OTF2_EvtReaderCallbacks_SetLeaveCallback(all, on_region<false>);
  OTF2_EvtReaderCallbacks_SetMpiSendCallback(all, on_event<message<Kind::send>>);
  OTF2_EvtReaderCallbacks_SetMpiIsendCallback(all, on_event<message<Kind::send>>);
  OTF2_EvtReaderCallbacks_SetMpiRecvCallback(all, on_event<message<Kind::recv>>);
  OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(all, on_event<message<Kind::recv>>);
  OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(all, on_event<about_request<Kind::started>>);
  OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(all, on_event<about_request<Kind::completed>>);
  OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(all, on_event<about_request<Kind::cancelled>>);
  OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(all, on_event<collective>);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(all,
                                                                  on_event<about_request<Kind::started>>);
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(all, on_event<collective>);
  return owner;
}

auto definition_callbacks() {
  std::unique_ptr<OTF2_GlobalDefReaderCallbacks, void (*)(OTF2_GlobalDefReaderCallbacks*)> owner(
      OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
  OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(
      owner.get(),
      [](void* all, std::uint64_t per_second, std::uint64_t offset, auto... /*rest*/) -> OTF2_CallbackCode {
        static_cast<Definitions*>(all)->ticks_per_ns =
            static_cast<double>(std::max<std::uint64_t>(per_second, 1)) / 1e9;
        static_cast<Definitions*>(all)->first_tick = offset;
        return OTF2_CALLBACK_SUCCESS;
      });
  OTF2_GlobalDefReaderCallbacks_SetStringCallback(
      owner.get(), [](void* all, OTF2_StringRef self, const char* text) -> OTF2_CallbackCode {
        static_cast<Definitions*>(all)->strings[self] = text;
        return OTF2_CALLBACK_SUCCESS;
      });
  OTF2_GlobalDefReaderCallbacks_SetRegionCallback(
      owner.get(),
      [](void* all, OTF2_RegionRef self, OTF2_StringRef name, auto... /*rest*/) -> OTF2_CallbackCode {
        static_cast<Definitions*>(all)->region_names[self] = name;
        return OTF2_CALLBACK_SUCCESS;
      });
  OTF2_GlobalDefReaderCallbacks_SetGroupCallback(
      owner.get(),
      [](void* all, OTF2_GroupRef self, OTF2_StringRef /*name*/, OTF2_GroupType type, OTF2_Paradigm paradigm,
         OTF2_GroupFlag flags, std::uint32_t count, const std::uint64_t* members) -> OTF2_CallbackCode {
        if (paradigm == OTF2_PARADIGM_MPI) {
          static_cast<Definitions*>(all)->groups[self] = {type, flags, {members, members + count}};
        }
        return OTF2_CALLBACK_SUCCESS;
      });
  OTF2_GlobalDefReaderCallbacks_SetLocationCallback(
      owner.get(),
      [](void* all, OTF2_LocationRef self, OTF2_StringRef /*name*/, OTF2_LocationType type,
         std::uint64_t events, OTF2_LocationGroupRef process) -> OTF2_CallbackCode {
        if (type == OTF2_LOCATION_TYPE_CPU_THREAD && events > 0) {
          static_cast<Definitions*>(all)->processes[self] = process;
        }
        return OTF2_CALLBACK_SUCCESS;
      });
  OTF2_GlobalDefReaderCallbacks_SetCommCallback(
      owner.get(),
      [](void* all, OTF2_CommRef self, OTF2_StringRef /*name*/, OTF2_GroupRef group,
         auto... /*rest*/) -> OTF2_CallbackCode {
        static_cast<Definitions*>(all)->communicators[self] = group;
        return OTF2_CALLBACK_SUCCESS;
      });
  return owner;
}

/// Failures are reported once, by `check`.
OTF2_ErrorCode keep_quiet(void* /*data*/, const char* /*file*/, std::uint64_t /*line*/,
                          const char* /*function*/, OTF2_ErrorCode code, const char* /*format*/,
                          va_list /*arguments*/) {
  return code;
}

}  // namespace

struct Archive::State {
  void check(OTF2_ErrorCode code) const {
    if (code != OTF2_SUCCESS) {
      throw InputError("cannot read {} as OTF2: {}", name, OTF2_Error_GetDescription(code));
    }
  }

  template <typename Part>
  Part* checked(Part* part) const {
    if (part == nullptr) {
      throw InputError("cannot read {} as OTF2: one of its files is missing or damaged", name);
    }
    return part;
  }

  void read_definitions() {
    OTF2_GlobalDefReader* const global = checked(OTF2_Reader_GetGlobalDefReader(reader.get()));
    check(OTF2_Reader_RegisterGlobalDefCallbacks(reader.get(), global, definition_callbacks().get(),
                                                 &definitions));
    std::uint64_t count = 0;
    check(OTF2_Reader_ReadAllGlobalDefinitions(reader.get(), global, &count));
    for (const auto& [region, text] : definitions.region_names) {
      region_names[region] = definitions.strings[text];
      if (definitions.strings[text].starts_with("MPI_")) {
        mpi_regions[region] = definitions.strings[text];
      }
    }
    for (const auto& [id, group] : definitions.groups) {
      locations = group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS ? group.members : locations;
    }
    if (locations.empty()) {
      throw InputError("{} has no MPI ranks", name);
    }
  }

  void list_communicators() {
    for (const auto& [id, group_id] : definitions.communicators) {
      const auto group = definitions.groups.find(group_id);
      if (group == definitions.groups.end()) {
        continue;
      }
      CommunicatorDefinition& communicator = communicators[id];
      communicator.world_numbering = (group->second.flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0;
      for (const std::uint64_t member : group->second.members) {
        if (member >= locations.size()) {
          throw InputError("{} has a communicator with rank {} of {}", name, member, locations.size());
        }
        communicator.members.push_back(static_cast<int>(member));
      }
    }
  }

  /// Local definitions map a rank's own numbers to the global ones, and correct its clock.
  void open_locations() {
    std::vector<OTF2_LocationRef> all = locations;
    std::map<OTF2_LocationGroupRef, std::size_t> rank_of_process;
    for (std::size_t rank = 0; rank < locations.size(); ++rank) {
      if (const auto own = definitions.processes.extract(locations[rank])) {
        rank_of_process[own.mapped()] = rank;
      }
    }
    other_threads.resize(locations.size());
    for (const auto& [thread, process] : definitions.processes) {
      if (const auto rank = rank_of_process.find(process); rank != rank_of_process.end()) {
        other_threads[rank->second].push_back(all.emplace_back(thread));
      }
    }
    for (const OTF2_LocationRef location : all) {
      check(OTF2_Reader_SelectLocation(reader.get(), location));
    }
    const bool has_local_definitions = OTF2_Reader_OpenDefFiles(reader.get()) == OTF2_SUCCESS;
    check(OTF2_Reader_OpenEvtFiles(reader.get()));
    for (const OTF2_LocationRef location : all) {
      if (OTF2_DefReader* const local =
              has_local_definitions ? OTF2_Reader_GetDefReader(reader.get(), location) : nullptr) {
        std::uint64_t count = 0;
        check(OTF2_Reader_ReadAllLocalDefinitions(reader.get(), local, &count));
        check(OTF2_Reader_CloseDefReader(reader.get(), local));
      }
    }
  }

  void read_calls(OTF2_LocationRef thread, const std::function<void(const MpiCall&)>& visit) const {
    OTF2_EvtReader* const events = checked(OTF2_Reader_GetEvtReader(reader.get(), thread));
    Collector collector{definitions, mpi_regions, region_names, visit};
    check(OTF2_Reader_RegisterEvtCallbacks(reader.get(), events, event_callbacks().get(), &collector));
    std::uint64_t count = 0;
    const OTF2_ErrorCode outcome = OTF2_Reader_ReadAllLocalEvents(reader.get(), events, &count);
    OTF2_Reader_CloseEvtReader(reader.get(), events);
    if (collector.failure) {
      std::rethrow_exception(collector.failure);
    }
    check(outcome);
  }

  std::string name;
  std::unique_ptr<OTF2_Reader, OTF2_ErrorCode (*)(OTF2_Reader*)> reader{nullptr, OTF2_Reader_Close};
  Definitions definitions;
  std::unordered_map<OTF2_RegionRef, std::string_view> mpi_regions;
  std::unordered_map<OTF2_RegionRef, std::string_view> region_names;
  /// By rank.
  std::vector<OTF2_LocationRef> locations;
  std::vector<std::vector<OTF2_LocationRef>> other_threads;
  std::map<std::uint32_t, CommunicatorDefinition> communicators;
};

Archive::Archive(const std::filesystem::path& anchor) : state_(std::make_unique<State>()) {
  File::for_reading(anchor);  // for the system's reason, if it cannot be opened
  OTF2_Error_RegisterCallback(keep_quiet, nullptr);
  state_->name = anchor.string();
  state_->reader.reset(state_->checked(OTF2_Reader_Open(anchor.c_str())));
  state_->check(OTF2_Reader_SetSerialCollectiveCallbacks(state_->reader.get()));
  state_->read_definitions();
  state_->list_communicators();
  state_->open_locations();
}

Archive::~Archive() = default;

int Archive::ranks() const {
  return static_cast<int>(state_->locations.size());
}

const std::map<std::uint32_t, CommunicatorDefinition>& Archive::communicators() const {
  return state_->communicators;
}

void Archive::for_each_call(int rank, const std::function<void(const MpiCall&)>& visit) {
  std::vector<MpiCall> calls;
  const auto keep = [&](const MpiCall& call) { calls.push_back(call); };
  // Most threads only compute, and need not be read again.
  std::erase_if(state_->other_threads[static_cast<std::size_t>(rank)], [&](OTF2_LocationRef thread) {
    const std::size_t before = calls.size();
    state_->read_calls(thread, keep);
    return calls.size() == before;
  });
  const OTF2_LocationRef main_thread = state_->locations[static_cast<std::size_t>(rank)];
  if (calls.empty()) {
    state_->read_calls(main_thread, visit);
    return;
  }
  state_->read_calls(main_thread, keep);
  std::ranges::for_each(in_one_sequence(std::move(calls)), visit);
}

}  // namespace wavescale::trace_formats::otf2
