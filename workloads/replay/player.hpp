// One rank of a replay.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include <wavescale/base/pooled_map.hpp>
#include <wavescale/workloads/replay/collective_progress.hpp>
#include <wavescale/workloads/replay/replay.hpp>

namespace wavescale::replay {

class Player {
 public:
  Player(const Replay& replay, Comm& comm, Observer& observer)
      : replay_(replay),
        comm_(comm),
        observer_(observer),
        reader_(replay.trace(), comm.rank()),
        cutter_(replay.cutter()) {}

  Task<> play();

  // These do not use the Comm, which may be gone.
  bool finished() const { return finished_; }
  double useful_s() const { return useful_s_; }
  std::int64_t sends_less_receives() const { return sends_less_receives_; }
  /// Whether it waits for a send whose receiver waits too.
  bool waits_for_buffering(std::span<const std::unique_ptr<Player>> all) const;
  std::string describe_wait(std::span<const std::unique_ptr<Player>> all) const;

 private:
  /// A call that is under way.
  struct Transfer {
    Request request;
    std::unique_ptr<CollectiveProgress> progress;

    // For a deadlock's message. Ranks are the world's.
    trace::Call call = trace::Call::init;
    trace::CommunicatorView communicator;
    int destination = trace::no_peer;
    int source = trace::no_peer;
    int sent_tag = 0;
    int received_tag = 0;
    /// Of a collective on its communicator.
    std::uint64_t ordinal = 0;

    bool done() const { return !request.active && (!progress || progress->done()); }
  };

  /// The receiver of the send that it waits for, or `no_peer`.
  int awaited_receiver() const;
  bool is_free_barrier(const trace::Event& event) const;
  double seconds_of(const Work& piece);
  Comm::Operation work(double seconds);
  const trace::Event& sized_event();
  Task<> perform(const trace::Event& event);
  Task<> start_messages(const trace::Event& event, Transfer& transfer);
  Task<> start_collective(const trace::Event& event, Transfer& transfer);
  /// Until no more than `may_remain` of `awaited_` are unfinished. Collectives make progress meanwhile.
  Task<> await(std::size_t may_remain = 0);
  void watch(std::span<Transfer* const> transfers);
  Task<> complete(const trace::Event& event);
  Task<> finish();
  static std::string describe(const Transfer& transfer, std::span<const std::unique_ptr<Player>> all);

  const Replay& replay_;
  Comm& comm_;
  Observer& observer_;
  trace::Reader reader_;
  WorkCutter cutter_;
  std::uint32_t steps_begun_ = 0;
  /// A copy of an event, with its datatypes' sizes filled in.
  std::unique_ptr<trace::Event> sized_;

  Transfer blocking_;
  PooledMap<trace::RequestId, Transfer> open_;
  /// Those that the program does not wait for.
  PooledMap<trace::RequestId, Transfer> freed_;
  Request buffered_;
  /// How many of `open_` the program has completed without saying which.
  std::size_t unnamed_ = 0;
  std::vector<Transfer*> collectives_;
  std::vector<Transfer*> awaited_;
  std::vector<Request*> watched_;
  /// How many collectives it has begun on each communicator.
  std::map<std::uint32_t, std::uint64_t> begun_;

  bool finished_ = false;
  double useful_s_ = 0;
  std::int64_t sends_less_receives_ = 0;
};

}  // namespace wavescale::replay
