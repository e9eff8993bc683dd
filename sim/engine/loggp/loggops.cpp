// The rules of LogGOPSim. A rank has three clocks: its processor's, and when it may next send and next take
// an arrival. An arrival costs the processor time whether or not its receive is posted, so sends and
// computations wait for their turn in simulated time, and the older of two candidates goes first.
#include <algorithm>
#include <cmath>

#include <wavescale/engine/loggp/event_loop.hpp>
#include <wavescale/engine/loggp/loggops.hpp>

namespace wavescale {
namespace loggp {
namespace {

struct LogGopsWorld : World {
  LogGopsWorld(int rank_count, const LogGops& parameters)
      : World(rank_count),
        network(parameters),
        overhead(to_ticks(parameters.overhead)),
        gap(to_ticks(parameters.gap)),
        flight(overhead + to_ticks(parameters.latency)) {}

  LogGops network;
  Ticks overhead;
  Ticks gap;
  Ticks flight;
};

Ticks for_bytes(std::uint32_t size, double seconds_per_byte) {
  return size == 0 ? 0 : to_ticks((size - 1) * seconds_per_byte);
}

class alignas(64) LogGopsRank final : public EventRank {
 public:
  LogGopsRank(int rank, LogGopsWorld& world) : EventRank(rank, world) {}

  Operation send(int peer, int tag, Outgoing message) override {
    return isend(peer, tag, message, blocking_);
  }

  Operation recv(int peer, int tag, Incoming message) override {
    post(peer, tag, message, blocking_);
    return wait(blocking_);
  }

  Operation isend(int peer, int tag, Outgoing message, Request& request) override {
    outgoing_ = message_to(peer, tag, message, message.size <= world().network.eager_limit, request);
    return queue_up(Next::send);
  }

  Operation irecv(int peer, int tag, Incoming message, Request& request) override {
    post(peer, tag, message, request);
    return proceed();
  }

  Operation wait(Request& request) override {
    awaited_one_ = &request;
    return wait_some({&awaited_one_, 1});
  }

  Operation test_some(std::span<Request* const> requests) override {
    complete_some(requests);
    return proceed();
  }

  Operation wait_some(std::span<Request* const> requests) override {
    if (complete_some(requests)) {
      return proceed();
    }
    awaited_ = requests;
    return block();
  }

  Operation compute(double seconds) override {
    duration_ = to_ticks(seconds);
    return queue_up(Next::compute);
  }

  Operation write(const std::filesystem::path& file, std::uint64_t offset, Outgoing content) override {
    store(file, offset, content);
    return proceed();
  }

  bool offloads(Collective /*collective*/) const override { return false; }
  Operation offload(Collective /*collective*/, std::uint64_t /*bytes*/) override {
    throw Error("a LogGOPS network has no collective network");
  }

  void prefetch() const {
    mailbox_.prefetch();
    prefetch_code();
  }

  void handle(const Event& event) {
    handling_ = true;
    if (event.kind == Event::Kind::turn) {
      turn_at_ = turn_at_ == event.time ? never : turn_at_;
    } else if (event.kind == Event::Kind::meeting_over) {
      leave_meeting();
    } else if (event.kind == Event::Kind::accepted) {
      finish_rendezvous(event);
    } else if (first_arrival_ == arrivals_.size() && next_ == Next::nothing &&
               arrival_free_at() <= event.time) {
      take_arrival(event);
    } else {
      arrivals_.push_back(event);
    }
    take_turns();
    handling_ = false;
  }

 private:
  enum class Next : std::uint8_t { nothing, send, compute };

  LogGopsWorld& world() const { return static_cast<LogGopsWorld&>(*world_); }
  Ticks arrival_free_at() const { return std::max(cpu_, next_arrival_at_); }

  Operation queue_up(Next next) {
    next_ = next;
    queued_at_ = world_->now;
    if (!handling_) {
      ask_for_turn(cpu_);
    }
    return block();
  }

  void ask_for_turn(Ticks time) {
    if (time < turn_at_) {
      turn_at_ = time;
      world_->events.push({.time = time, .rank = rank()});
    }
  }

  void take_turns() {
    const Ticks now = world_->now;
    while (true) {
      const Ticks arrival_at = first_arrival_ < arrivals_.size() ? std::max(now, arrival_free_at()) : never;
      const Ticks own_at =
          next_ == Next::nothing ? never : std::max({now, cpu_, next_ == Next::send ? next_send_at_ : 0});
      if (std::min(arrival_at, own_at) > now) {
        ask_for_turn(std::min(arrival_at, own_at));
        return;
      }
      if (own_at > now ||
          (arrival_at == now && arrivals_[first_arrival_].time - world().flight <= queued_at_)) {
        take_arrival(pop_arrival());
      } else {
        take_own_turn();
      }
    }
  }

  Event pop_arrival() {
    const Event arrival = arrivals_[first_arrival_++];
    if (2 * std::size_t{first_arrival_} >= arrivals_.size()) {
      arrivals_.erase(arrivals_.begin(), arrivals_.begin() + std::exchange(first_arrival_, 0));
    }
    return arrival;
  }

  void take_own_turn() {
    const Ticks now = world_->now;
    if (std::exchange(next_, Next::nothing) == Next::compute) {
      cpu_ = now + duration_;
    } else {
      cpu_ = now + world().overhead + for_bytes(outgoing_.size, world().network.byte_overhead);
      next_send_at_ = now + world().gap + for_bytes(outgoing_.size, world().network.byte_gap);
      outgoing_.time = now + world().flight;
      world_->events.push(outgoing_);
    }
    if (blocking_.pending == 0) {
      go_on();
    } else {
      awaited_one_ = &blocking_;
      awaited_ = {&awaited_one_, 1};
    }
  }

  void take_arrival(const Event& arrival) {
    const Ticks now = world_->now;
    const LogGops& network = world().network;
    cpu_ =
        now + world().overhead + for_bytes(arrival.size, std::max(network.byte_overhead, network.byte_gap));
    next_arrival_at_ = now + world().gap + for_bytes(arrival.size, network.byte_gap);
    const Envelope message{arrival.source, arrival.tag, arrival.size, arrival.parcel, now};
    if (const auto receive = mailbox_.match(message)) {
      accept(message, *receive);
      go_on_if_done_waiting(*receive->request);
    }
  }

  void post(int peer, int tag, const Incoming& room, Request& request) {
    const Envelope receive = receive_from(peer, tag, room, request);
    if (const auto message = mailbox_.match(receive)) {
      accept(*message, receive);
    }
  }

  void accept(const Envelope& message, const Envelope& receive) {
    --receive.request->pending;
    if (Request* const send = deliver(message, receive)) {
      world_->events.push({.time = std::max({world_->now, message.time, receive.time}),
                           .rank = message.source,
                           .parcel = world_->parcels.add({.send = send}),
                           .kind = Event::Kind::accepted});
    }
  }

  void finish_rendezvous(const Event& accepted) {
    Request& send = *world_->parcels[accepted.parcel].send;
    world_->parcels.drop(accepted.parcel);
    cpu_ = std::max(cpu_, accepted.time);
    --send.pending;
    go_on_if_done_waiting(send);
  }

  void go_on_if_done_waiting(const Request& advanced) {
    if (advanced.pending == 0 && complete_some(awaited_)) {
      awaited_ = {};
      go_on();
    }
  }

  static bool complete_some(std::span<Request* const> requests) {
    bool completed = false;
    for (Request* request : requests) {
      request->active = request->pending != 0;
      completed = completed || !request->active;
    }
    return completed;
  }

  Next next_ = Next::nothing;
  bool handling_ = false;
  std::uint32_t first_arrival_ = 0;
  Ticks next_send_at_ = 0;
  Ticks next_arrival_at_ = 0;
  Ticks turn_at_ = never;
  Ticks queued_at_ = 0;
  Ticks duration_ = 0;
  Event outgoing_;
  /// Messages that have come and wait for the processor.
  PooledVector<Event> arrivals_;
  std::span<Request* const> awaited_;
  Request* awaited_one_ = nullptr;
  Request blocking_;
};

}  // namespace
}  // namespace loggp

Simulated simulate_loggops(const LogGops& network, int ranks, const RankProgram& program) {
  const auto world = std::make_unique<loggp::LogGopsWorld>(ranks, network);
  return loggp::run_events<loggp::LogGopsRank>(*world, program);
}

}  // namespace wavescale
