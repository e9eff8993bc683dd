// A rank on a platform. As in an MPI library with no progress thread, a message costs its receiver time only
// in the wait that completes it. So nothing can interrupt a rank, and its code runs ahead of the world's
// clock until it waits. A message is then a single event, at its departure: the network says when it will
// arrive, and it is matched at once, which also keeps messages in the order in which they were sent.
#include <algorithm>

#include <wavescale/engine/loggp/causes.hpp>
#include <wavescale/engine/loggp/event_loop.hpp>
#include <wavescale/engine/loggp/network.hpp>
#include <wavescale/engine/store.hpp>
#include <wavescale/platform/file_system.hpp>

namespace wavescale {
namespace loggp {
namespace {

/// A Protocol's costs to the processor.
struct Overheads {
  explicit Overheads(const Protocol& protocol)
      : from_bytes(protocol.from_bytes),
        send(to_ticks(protocol.send_overhead)),
        receive(to_ticks(protocol.receive_overhead)),
        send_gap(to_ticks(protocol.send_gap)),
        byte(protocol.byte_overhead * ticks_per_second) {}

  Ticks for_bytes(std::uint64_t size) const {
    return byte > 0 ? rounded_ticks(byte * static_cast<double>(size)) : 0;
  }

  std::uint64_t from_bytes;
  Ticks send;
  Ticks receive;
  Ticks send_gap;
  double byte;
};

struct LastSend {
  Ticks began = 0;
  Ticks gap = 0;
};

struct PlatformWorld : World {
  PlatformWorld(const Machine& simulated, NetworkOptions options, Dependencies* dependencies)
      : World(simulated.ranks()),
        machine(&simulated),
        overheads(simulated.platform().mpi.protocols.begin(), simulated.platform().mpi.protocols.end()),
        eager_limit(simulated.platform().mpi.eager_limit),
        last_sends(std::ranges::max(overheads, {}, &Overheads::send_gap).send_gap > 0 ? ranks : 0),
        causes(dependencies != nullptr ? std::make_unique<Causes>(ranks, *dependencies) : nullptr),
        network(simulated, options, causes ? &passage : nullptr),
        file_system(simulated) {}

  void anticipate(const Event& event) const { network.anticipate(event.source, event.rank); }

  const Machine* machine;
  std::vector<Overheads> overheads;
  std::uint64_t eager_limit;
  /// Each rank's over the network, if there is a gap to keep.
  std::vector<LastSend> last_sends;
  std::unique_ptr<Causes> causes;
  Passage passage;
  /// For the causes: when the two ends of each accepted offer were ready.
  std::unordered_map<ParcelId, std::array<Causes::RankAt, 2>> ready;
  Network network;
  FileSystem file_system;
};

class alignas(cache_line) PlatformRank final : public EventRank {
 public:
  PlatformRank(int rank, PlatformWorld& world) : EventRank(rank, world) {}

  Operation send(int peer, int tag, Outgoing message) override {
    depart(peer, tag, message, blocking_);
    return wait(blocking_);
  }

  Operation recv(int peer, int tag, Incoming message) override {
    post(peer, tag, message, blocking_);
    return wait(blocking_);
  }

  Operation isend(int peer, int tag, Outgoing message, Request& request) override {
    depart(peer, tag, message, request);
    return proceed();
  }

  Operation irecv(int peer, int tag, Incoming message, Request& request) override {
    post(peer, tag, message, request);
    return proceed();
  }

  Operation wait(Request& request) override {
    if (request.pending == 0) {
      complete(request);
      return proceed();
    }
    awaited_ = &request;
    return block();
  }

  /// Which request is first depends on messages that are yet to be sent, so here the rank waits for the
  /// world.
  Operation wait_some(std::span<Request* const> requests) override {
    watched_ = requests;
    take_turn_at(cpu_);
    return block();
  }

  Operation compute(double seconds) override {
    cpu_ = checked(cpu_ + to_ticks(seconds));
    return proceed();
  }

  Operation write(const std::filesystem::path& file, std::uint64_t offset, Outgoing content) override {
    store(file, offset, content);
    writing_bytes_ = content.size;
    world_->events.push({.time = cpu_, .rank = rank(), .kind = Event::Kind::write});
    return block();
  }

  bool offloads(Collective collective) const override { return world().machine->offloads(collective); }
  Operation offload(Collective collective, std::uint64_t bytes) override {
    return meet(to_ticks(world().machine->offload_time(collective, bytes)));
  }

  void anticipate() const {
    mailbox_.anticipate();
    prefetch(awaited_);
    if (awaited_ == nullptr || mailbox_.nearly_empty()) {
      anticipate_code();
    }
  }

  void handle(const Event& event) {
    switch (event.kind) {
      case Event::Kind::eager:
      case Event::Kind::offer:
        take_message(event);
        break;
      case Event::Kind::accepted:
        transfer_accepted(event);
        break;
      case Event::Kind::turn:
        look_at_watched();
        break;
      case Event::Kind::meeting_over:
        explain_meeting();
        leave_meeting();
        break;
      case Event::Kind::write:
        cpu_ = std::max(cpu_, to_ticks(world().file_system.write(rank(), writing_bytes_, to_seconds(cpu_))));
        go_on();
        break;
    }
  }

 private:
  PlatformWorld& world() const { return static_cast<PlatformWorld&>(*world_); }
  /// The ranks lie side by side.
  PlatformRank& rank_at(int other) { return this[other - rank()]; }

  void depart(int peer, int tag, const Outgoing& message, Request& request) {
    Event departure = message_to(peer, tag, message, message.size <= world().eager_limit, request);
    const Overheads& overheads = protocol_for(world().overheads, message.size);
    if (!world().last_sends.empty() && world().machine->node_of(peer) != world().machine->node_of(rank())) {
      keep_gap(overheads.send_gap);
    }
    departure.time = cpu_ = checked(cpu_ + overheads.send + overheads.for_bytes(message.size));
    world_->events.push(departure);
  }

  void keep_gap(Ticks gap) {
    LastSend& last = world().last_sends[static_cast<std::size_t>(rank())];
    if (last.began + last.gap > cpu_) {
      cpu_ = last.began + last.gap;
      if (world().causes) {
        world().causes->held_back({rank(), last.began}, cpu_);
      }
    }
    last = {cpu_, gap};
  }

  Ticks receive_overhead(std::uint32_t size) const {
    const Overheads& overheads = protocol_for(world().overheads, size);
    return overheads.receive + overheads.for_bytes(size);
  }

  void post(int peer, int tag, const Incoming& room, Request& request) {
    const Envelope receive = receive_from(peer, tag, room, request);
    if (const auto message = mailbox_.match(receive)) {
      accept(*message, receive);
    }
  }

  void take_message(const Event& departure) {
    Envelope message{departure.source, departure.tag, departure.size, departure.parcel, departure.time};
    if (departure.kind == Event::Kind::eager) {
      message.time = world().network.transfer(message.source, rank(), message.size, departure.time);
      if (world().causes) {
        world().causes->transferred({{{message.source, departure.time}}}, rank(), world().passage,
                                    message.time);
      }
    }
    if (const auto receive = mailbox_.match(message)) {
      accept(message, *receive);
      notice(*receive->request);
    }
  }

  void accept(const Envelope& message, const Envelope& receive) {
    Request* const send = deliver(message, receive);
    if (send == nullptr) {
      settle(*receive.request, message.time, receive_overhead(message.size), true);
      return;
    }
    const ParcelId parcel = world_->parcels.add({.send = send, .receive = receive.request});
    if (world().causes) {
      world().ready[parcel] = {{{message.source, message.time}, {rank(), receive.time}}};
    }
    world_->events.push({.time = std::max(message.time, receive.time),
                         .rank = rank(),
                         .source = message.source,
                         .size = message.size,
                         .parcel = parcel,
                         .kind = Event::Kind::accepted});
  }

  void transfer_accepted(const Event& accepted) {
    Request& send = *world_->parcels[accepted.parcel].send;
    Request& receive = *world_->parcels[accepted.parcel].receive;
    world_->parcels.drop(accepted.parcel);
    const Ticks arrival = world().network.transfer(accepted.source, rank(), accepted.size, accepted.time);
    if (world().causes) {
      world().causes->transferred(world().ready[accepted.parcel], rank(), world().passage, arrival);
    }
    settle(send, arrival, 0, false);
    rank_at(accepted.source).notice(send);
    settle(receive, arrival, receive_overhead(accepted.size), true);
    notice(receive);
  }

  /// One operation of the request can end at `time`, for `overhead` more. `ready_at` is when all can be over
  /// if the rank waits from the start and pays the overheads one after the other.
  void settle(Request& request, Ticks time, Ticks overhead, bool is_receive) {
    if (world().causes) {
      world().causes->settled(request, request.ready_at, {rank(), time}, is_receive);
    }
    --request.pending;
    request.owed += overhead;
    const bool fits_in_earlier = time + request.owed <= request.ready_at;
    request.ready_at = fits_in_earlier ? request.ready_at : std::max(request.ready_at, time) + overhead;
  }

  /// Rank 0 is the first to hear that a meeting is over, so all others still stand where they came.
  void explain_meeting() {
    if (world().causes && rank() == 0) {
      std::vector<Ticks> came(static_cast<std::size_t>(size()));
      std::transform(this, this + size(), came.begin(), [](const PlatformRank& other) { return other.cpu_; });
      world().causes->met(came, world_->now);
    }
  }

  void complete(Request& request) {
    if (world().causes) {
      world().causes->completed(request, {rank(), cpu_ + request.owed}, request.ready_at);
    }
    cpu_ = std::max(cpu_ + std::exchange(request.owed, 0), std::exchange(request.ready_at, 0));
    request.active = false;
  }

  /// Goes on if the request was all that the rank was waiting for.
  void notice(Request& request) {
    if (request.pending != 0) {
      return;
    }
    if (&request == awaited_) {
      complete(*std::exchange(awaited_, nullptr));
      go_on();
    } else if (!watched_.empty()) {
      take_turn_at(arrival_of(request));
    }
  }

  static Ticks arrival_of(const Request& request) {
    return request.pending == 0 ? request.ready_at - request.owed : never;
  }

  void take_turn_at(Ticks time) {
    world_->events.push({.time = std::max({time, cpu_, world_->now}), .rank = rank()});
  }

  void look_at_watched() {
    if (watched_.empty() || world_->now < cpu_) {
      return;
    }
    Request* const first =
        std::ranges::min(watched_, {}, [](const Request* request) { return arrival_of(*request); });
    if (arrival_of(*first) <= world_->now) {
      watched_ = {};
      complete(*first);
      cpu_ = std::max(cpu_, world_->now);
      go_on();
    } else if (arrival_of(*first) != never) {
      take_turn_at(arrival_of(*first));
    }
  }

  Request* awaited_ = nullptr;
  Request blocking_;
  std::span<Request* const> watched_;
  std::uint64_t writing_bytes_ = 0;
};

}  // namespace
}  // namespace loggp

Simulated simulate_loggp(const Machine& machine, NetworkOptions options, const RankProgram& program,
                         Dependencies* dependencies) {
  const auto world = std::make_unique<loggp::PlatformWorld>(machine, options, dependencies);
  const auto then_align = [&](Comm& comm) -> Task<> {
    co_await program(comm);
    co_await comm.align();  // the graph's last moment
  };
  return loggp::run_events<loggp::PlatformRank>(*world,
                                                dependencies != nullptr ? RankProgram(then_align) : program);
}

}  // namespace wavescale
