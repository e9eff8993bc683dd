#include <numeric>
#include <unordered_map>

#include <wavescale/base/memory.hpp>
#include <wavescale/trace/summary.hpp>
#include <wavescale/workloads/predict/calls.hpp>
#include <wavescale/workloads/replay/work.hpp>

namespace wavescale::predict {
namespace {

using trace::Call, trace::Mode;

double mean_block(const trace::Side& side) {
  return static_cast<double>(std::reduce(side.counts.begin(), side.counts.end()) * side.type_bytes) /
         static_cast<double>(side.counts.size());
}

double block_of(const trace::Event& event) {
  switch (event.call) {
    case Call::alltoallv:
      return mean_block(event.send);
    case Call::allgatherv:
    case Call::reduce_scatter:
      return mean_block(event.recv);
    case Call::scatterv:
      return static_cast<double>(event.recv.bytes());
    default:
      return static_cast<double>(event.send.bytes() > 0 ? event.send.bytes() : event.recv.bytes());
  }
}

class Lister {
 public:
  Lister(const trace::Trace& trace, Calls& calls) : trace_(&trace), calls_(&calls) {}

  std::vector<RecordedCall> list(int rank, replay::WorkCutter cutter) {
    list_.reserve(trace_->profile_of(rank).events);
    open_.clear();
    for (trace::Reader reader(*trace_, rank); reader.next();) {
      for (const replay::Work& work : cutter.cut(reader)) {
        add_work(work);
      }
      add_call(reader);
    }
    return std::exchange(list_, {});
  }

 private:
  void add_work(const replay::Work& work) {
    if (list_.empty() || list_.back().site != no_site || list_.back().region != work.region ||
        list_.back().step != work.step) {
      list_.push_back({.region = work.region, .step = work.step});
    }
    list_.back().seconds += static_cast<float>(work.seconds);
  }

  /// It follows the last computing.
  RecordedCall& add(const trace::Reader& reader, Call call, Mode mode) {
    const std::string& name = trace_->name_of(reader.call_site());
    const auto [site, is_new] = sites_.try_emplace({reader.call_site(), call, mode}, calls_->sites.size());
    if (is_new) {
      calls_->sites.push_back({name, call, mode});
      calls_->site_seconds.push_back(0);
    }
    add_work({list_.back().region, list_.back().step, 0});
    list_.back().site = site->second;
    list_.back().communicator = reader.communicator().id;
    return list_.back();
  }

  void add_call(const trace::Reader& reader) {
    const trace::Event& event = reader.event();
    const auto first = static_cast<std::uint32_t>(list_.size() - 1);
    if (event.call == Call::neighbor_exchange) {
      add_neighbours(reader, first);
    } else if (trace::is_collective(event.call)) {
      RecordedCall& call = add(reader, event.call, event.mode);
      call.bytes = static_cast<float>(block_of(event));
      call.peers[sending] =
          trace::has_root(event.call) ? reader.communicator().world_rank(event.root) : trace::no_peer;
    } else if (trace::sends(event.call) || trace::receives(event.call)) {
      add_message(reader);
    } else if (trace::completes(event.call) && event.call != Call::request_free) {
      add(reader, event.call, event.mode);
      for (const trace::RequestId request : event.completed) {
        if (const auto started = open_.extract(request)) {
          complete(started.mapped());
        }
      }
    } else {
      return;
    }
    if (event.mode != Mode::blocking) {
      open_[reader.request()] = {first, static_cast<std::uint32_t>(list_.size())};
    }
    if (reader.communicator().id != 0) {
      calls_->communicators.try_emplace(reader.communicator().id, reader.communicator().members);
    }
    calls_->site_seconds[list_.back().site] += 1e-9 * static_cast<double>(event.duration_ns);
  }

  void add_message(const trace::Reader& reader) {
    const trace::Event& event = reader.event();
    RecordedCall& call = add(reader, event.call, event.mode);
    for (const std::size_t side : {sending, receiving}) {
      const trace::Side& given = side == sending ? event.send : event.recv;
      if (given.peer >= 0 && !event.cancelled) {
        call.peers[side] = reader.communicator().world_rank(given.peer);
        // A text does not say which tag a wildcard matched.
        call.tags[side] = trace_->header.origin == trace::Origin::text ? 0 : given.tag;
      }
    }
    call.bytes = static_cast<float>(event.send.bytes());
  }

  void add_neighbours(const trace::Reader& reader, std::uint32_t first) {
    const trace::Event& event = reader.event();
    for (const int source : event.recv.peers) {
      add(reader, Call::recv, Mode::nonblocking).peers[receiving] = reader.communicator().world_rank(source);
    }
    for (std::size_t at = 0; at < event.send.peers.size(); ++at) {
      RecordedCall& call = add(reader, Call::send, Mode::nonblocking);
      call.peers[sending] = reader.communicator().world_rank(event.send.peers[at]);
      call.bytes = static_cast<float>(event.send.counts[at] * event.send.type_bytes);
    }
    if (event.mode == Mode::blocking) {
      add(reader, Call::waitall, Mode::blocking);
      complete({first, static_cast<std::uint32_t>(list_.size() - 1)});
    }
  }

  void complete(std::pair<std::uint32_t, std::uint32_t> started) {
    for (std::uint32_t at = started.first; at < started.second; ++at) {
      list_[at].completed_by = static_cast<std::uint32_t>(list_.size() - 1);
    }
  }

  const trace::Trace* trace_;
  Calls* calls_;
  std::map<std::tuple<trace::NameId, Call, Mode>, std::uint32_t> sites_;
  std::vector<RecordedCall> list_;
  /// From each request's first call to after its last.
  std::unordered_map<trace::RequestId, std::pair<std::uint32_t, std::uint32_t>> open_;
};

}  // namespace

Calls::Calls(const trace::Trace& trace) {
  constexpr double bytes_a_call = 100;  // here, and in a model
  const trace::Summary summary = trace::summarise(trace);
  if (trace.header.origin == trace::Origin::text &&
      summary.wildcard_sources + summary.unnamed_waits + summary.unknown_types > 0) {
    throw InputError(
        "SimGrid's text does not say what its wildcards and waits matched, or how large its datatypes are; "
        "use "
        "`wavescale record --trace`");
  }
  require_memory(bytes_a_call * static_cast<double>(summary.events), "learning from its calls");
  const replay::WorkCutter cutter(trace, text_core_speed);
  steps = cutter.steps();
  Lister lister(trace, *this);
  for (int rank = 0; rank < trace.ranks(); ++rank) {
    ranks.push_back(lister.list(rank, cutter));
  }
}

}  // namespace wavescale::predict
