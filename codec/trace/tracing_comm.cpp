#include <algorithm>
#include <cmath>

#include <wavescale/comm/collectives.hpp>
#include <wavescale/trace/labeller.hpp>
#include <wavescale/trace/tracing_comm.hpp>

namespace wavescale::trace {
namespace {

std::uint64_t nanoseconds(double seconds) {
  return static_cast<std::uint64_t>(std::llround(std::max(seconds, 0.0) * 1e9));
}

Event sending(Mode mode, int peer, int tag, const Outgoing& message) {
  return {.call = Call::send, .mode = mode, .send = {peer, tag, static_cast<std::int64_t>(message.size)}};
}

Event receiving(Mode mode, int peer, int tag, const Incoming& message) {
  return {.call = Call::recv, .mode = mode, .recv = {peer, tag, static_cast<std::int64_t>(message.size)}};
}

Task<> run_collective(Comm& comm, Collective collective, std::uint64_t bytes) {
  if (collective == Collective::barrier) {
    return barrier(comm);
  }
  return collective == Collective::broadcast ? broadcast_bytes(comm, bytes) : allreduce_bytes(comm, bytes);
}

}  // namespace

void TracingComm::record(Event& event, std::span<Request* const> requests, double began_at) {
  event.compute_ns = nanoseconds(began_at - std::exchange(ended_at_, clock()));
  event.duration_ns = nanoseconds(ended_at_ - began_at);
  if (event.mode == Mode::blocking) {
    for (const Request* const request : requests) {
      if (const auto started = started_.find(request); !request->active && started != started_.end()) {
        std::ranges::copy(started->second, std::back_inserter(event.completed));
        started_.erase(started);
      }
    }
  }
  const RequestId id = recorder_->record(event);
  if (event.mode != Mode::blocking) {
    started_[requests.front()].push_back(id);
  }
  if (labeller_ != nullptr) {
    labeller_->locate(0, region_);
    working_since_.reset();
  }
}

void TracingComm::begin_work(std::string_view region, std::uint32_t step) {
  labeller_ = &recorder_->labeller();
  if (working_since_) {
    labeller_->split(region_, nanoseconds(clock() - *working_since_));
  }
  working_since_ = working_since_ ? clock() : ended_at_;
  region_ = labeller_->name(region);
  for (; step_ < step; ++step_) {
    labeller_->end_step();
  }
}

template <typename MakeCall>
Task<> TracingComm::carry_out(Event event, std::vector<Request*> requests, MakeCall make_call) {
  const double began_at = clock();
  co_await make_call();
  record(event, requests, began_at);
  if (blocked()) {
    resume();
  }
}

template <typename MakeCall>
Comm::Operation TracingComm::traced(Event event, std::vector<Request*> requests, MakeCall make_call) {
  if (event.recv.peer == any_source || event.recv.tag == any_tag) {
    throw InputError(
        "trace: this workload receives with a wildcard, and Comm does not say what that matched");
  }
  calls_.remove_if([](const Task<>& call) { return call.done(); });
  calls_.push_back(carry_out(std::move(event), std::move(requests), std::move(make_call)));
  if (!calls_.back().done()) {
    return block();
  }
  calls_.back().result();
  return proceed();
}

void TracingComm::finish() {
  Event last{.call = Call::finalize};
  record(last, {}, clock());
  if (labeller_ != nullptr) {
    labeller_->end_step();
  }
}

Comm::Operation TracingComm::send(int peer, int tag, Outgoing message) {
  return traced(sending(Mode::blocking, peer, tag, message), {},
                [=, this] { return inner_.send(peer, tag, message); });
}

Comm::Operation TracingComm::recv(int peer, int tag, Incoming message) {
  return traced(receiving(Mode::blocking, peer, tag, message), {},
                [=, this] { return inner_.recv(peer, tag, message); });
}

Comm::Operation TracingComm::isend(int peer, int tag, Outgoing message, Request& request) {
  return traced(sending(Mode::nonblocking, peer, tag, message), {&request},
                [=, this, &request] { return inner_.isend(peer, tag, message, request); });
}

Comm::Operation TracingComm::irecv(int peer, int tag, Incoming message, Request& request) {
  return traced(receiving(Mode::nonblocking, peer, tag, message), {&request},
                [=, this, &request] { return inner_.irecv(peer, tag, message, request); });
}

Comm::Operation TracingComm::wait(Request& request) {
  return traced({.call = Call::waitall}, {&request}, [this, &request] { return inner_.wait(request); });
}

Comm::Operation TracingComm::wait_some(std::span<Request* const> requests) {
  return traced({.call = Call::waitsome}, {requests.begin(), requests.end()},
                [=, this] { return inner_.wait_some(requests); });
}

Comm::Operation TracingComm::write(const std::filesystem::path& file, std::uint64_t offset,
                                   Outgoing content) {
  recorder_->unrecorded("write");
  return traced({.call = Call::unrecorded}, {}, [=, this] { return inner_.write(file, offset, content); });
}

Task<> TracingComm::run_whole(CollectiveKind kind, Group group, std::uint64_t bytes) {
  const Side block{.count = static_cast<std::int64_t>(bytes)};
  Event event{.call = kind == CollectiveKind::alltoall ? Call::alltoall : Call::allgather,
              .send = block,
              .recv = block};
  std::vector<int> members(static_cast<std::size_t>(group.size()));
  std::ranges::generate(members, [&, index = 0]() mutable { return group.rank_at(index++); });
  Group untraced(inner_);
  if (group.size() < size() || !std::ranges::is_sorted(members)) {
    const auto [entry, is_new] = communicators_.try_emplace(members);
    if (is_new) {
      entry->second = recorder_->add_communicator(members, 0);
    }
    event.communicator = entry->second;
    untraced = Group(inner_, entry->first, group.index());
  }
  members = std::vector<int>();
  const double began_at = clock();
  Collectives defaults;
  co_await defaults.run(kind, untraced, bytes);
  record(event, {}, began_at);
}

Comm::Operation TracingComm::offload(Collective collective, std::uint64_t bytes) {
  constexpr std::array calls{Call::barrier, Call::bcast, Call::allreduce};
  return traced({.call = calls.at(static_cast<std::size_t>(collective)),
                 .send = {.count = static_cast<std::int64_t>(bytes)}},
                {}, [=, this] { return run_collective(inner_, collective, bytes); });
}

}  // namespace wavescale::trace
