// Traces any rank code: it runs on this in place of its Comm, and takes the same time.
//
// Collectives without content are recorded whole if their algorithm is the default: all-to-alls and
// allgathers in any group, and barriers, broadcasts and allreduces over all ranks. All others are recorded as
// the messages that they are made of, so that a replay runs the same algorithm.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include <wavescale/comm/whole_collectives.hpp>
#include <wavescale/trace/label.hpp>
#include <wavescale/trace/recorder.hpp>

namespace wavescale::trace {

class TracingComm final : public Comm, public WholeCollectives {
 public:
  TracingComm(Comm& inner, Recorder& recorder) : Comm(inner.rank()), inner_(inner), recorder_(&recorder) {}

  /// The computing from now on is in this region and step. The recorder's labeller must have been asked for.
  void begin_work(std::string_view region, std::uint32_t step);
  /// Records the computing since the last call.
  void finish();

  int size() const override { return inner_.size(); }
  double clock() const override { return inner_.clock(); }

  Operation send(int peer, int tag, Outgoing message) override;
  Operation recv(int peer, int tag, Incoming message) override;
  Operation isend(int peer, int tag, Outgoing message, Request& request) override;
  Operation irecv(int peer, int tag, Incoming message, Request& request) override;
  Operation wait(Request& request) override;
  Operation wait_some(std::span<Request* const> requests) override;

  Operation compute(double seconds) override { return inner_.compute(seconds); }
  Operation charge(double seconds) override { return inner_.charge(seconds); }
  Operation write(const std::filesystem::path& file, std::uint64_t offset, Outgoing content) override;

  /// So that it learns of them whole.
  bool offloads(Collective /*collective*/) const override { return true; }
  Operation offload(Collective collective, std::uint64_t bytes) override;
  Task<> run_whole(CollectiveKind kind, Group group, std::uint64_t bytes) override;
  Operation align() override { return inner_.align(); }
  SimulatedMpi simulated_mpi() const override { return inner_.simulated_mpi(); }
  int node_of(int rank) const override { return inner_.node_of(rank); }

 private:
  /// Makes the call on the inner Comm, and records the event once that is over.
  template <typename MakeCall>
  Operation traced(Event event, std::vector<Request*> requests, MakeCall make_call);
  template <typename MakeCall>
  Task<> carry_out(Event event, std::vector<Request*> requests, MakeCall make_call);
  void record(Event& event, std::span<Request* const> requests, double began_at);

  Comm& inner_;
  Recorder* recorder_;
  /// The call under way, and the one before if that is still handing over to it.
  std::list<Task<>> calls_;
  std::unordered_map<const Request*, std::vector<RequestId>> started_;
  /// By their members.
  std::map<std::vector<int>, int> communicators_;
  /// Null until the first `begin_work`.
  Labeller* labeller_ = nullptr;
  NameId region_ = 0;
  std::uint32_t step_ = 0;
  /// When the last piece of computing began, unless there has been none since the last event.
  std::optional<double> working_since_;
  /// When the last event ended.
  double ended_at_ = inner_.clock();
};

}  // namespace wavescale::trace
