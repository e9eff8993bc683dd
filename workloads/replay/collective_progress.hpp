// One collective under way on one rank. Its algorithm takes this for a machine of the communicator's members.
// What it asks for is queued for the rank to carry out, so a rank can have several going while it does other
// things, and any algorithm serves a non-blocking collective too.
#pragma once

#include <wavescale/workloads/replay/replay.hpp>

namespace wavescale::replay {

class CollectiveProgress final : public Comm {
 public:
  /// `may_offload` lets it use the collective networks of the rank's machine. Its messages have the tag.
  CollectiveProgress(const trace::Event& event, const trace::CommunicatorView& communicator,
                     const Settings& settings, Comm& world, bool may_offload, int tag)
      : Comm((communicator.rank() - event.root + communicator.size()) % communicator.size()),
        communicator_(communicator),
        root_(event.root),
        tag_(tag),
        world_(&world),
        may_offload_(may_offload),
        library_(settings.library),
        counts_(counts_of(event)),
        task_(run_collective(settings, event, *this, counts_)) {}

  /// Takes it as far as it goes without waiting. With a request, it ignores its waits and adds all to that.
  Task<> advance(Request* all_at_once = nullptr);
  /// It can go on when one of these is complete.
  std::span<Request* const> awaited() const { return awaited_; }
  bool done() const { return task_.done(); }

  int size() const override { return communicator_.size(); }
  double clock() const override { throw Error("a collective's algorithm has no clock in a replay"); }

  Operation send(int peer, int /*tag*/, Outgoing message) override {
    steps_.push_back({Step::Kind::send, world_rank(peer), message.size, &own_});
    return wait(own_);
  }
  Operation recv(int peer, int /*tag*/, Incoming message) override {
    steps_.push_back({Step::Kind::recv, world_rank(peer), message.size, &own_});
    return wait(own_);
  }
  Operation isend(int peer, int /*tag*/, Outgoing message, Request& request) override {
    steps_.push_back({Step::Kind::send, world_rank(peer), message.size, &request});
    return proceed();
  }
  Operation irecv(int peer, int /*tag*/, Incoming message, Request& request) override {
    steps_.push_back({Step::Kind::recv, world_rank(peer), message.size, &request});
    return proceed();
  }
  Operation wait(Request& request) override { return wait_some(std::array{&request}); }
  Operation wait_some(std::span<Request* const> requests) override {
    awaited_.assign(requests.begin(), requests.end());
    return block();
  }

  Operation compute(double seconds) override {
    steps_.push_back({.kind = Step::Kind::compute, .seconds = seconds});
    return wait_some({});
  }
  Operation charge(double seconds) override { return compute(seconds); }

  bool offloads(Collective collective) const override { return may_offload_ && world_->offloads(collective); }
  Operation offload(Collective collective, std::uint64_t bytes) override {
    steps_.push_back({.kind = Step::Kind::offload, .bytes = bytes, .collective = collective});
    return wait_some({});
  }

  Operation write(const std::filesystem::path& /*file*/, std::uint64_t /*offset*/,
                  Outgoing /*content*/) override {
    throw Error("a collective's algorithm has no storage in a replay");
  }
  Operation align() override { throw Error("a collective's algorithm has no free barrier in a replay"); }

  SimulatedMpi simulated_mpi() const override {
    SimulatedMpi mpi = world_->simulated_mpi();
    mpi.library = library_;
    return mpi;
  }
  int node_of(int member) const override { return world_->node_of(world_rank(member)); }

 private:
  struct Step {
    enum class Kind : std::uint8_t { send, recv, compute, offload };

    Kind kind = Kind::send;
    /// A world rank.
    int peer = 0;
    std::uint64_t bytes = 0;
    Request* request = nullptr;
    Collective collective = Collective::barrier;
    double seconds = 0;
  };

  int world_rank(int member) const { return communicator_.world_rank((member + root_) % size()); }

  trace::CommunicatorView communicator_;
  int root_;
  int tag_;
  Comm* world_;
  bool may_offload_;
  Library library_;
  CollectiveCounts counts_;
  PooledVector<Step> steps_;
  PooledVector<Request*> awaited_;
  Request own_;
  /// Last, since it runs as soon as it is made.
  Task<> task_;
};

}  // namespace wavescale::replay
