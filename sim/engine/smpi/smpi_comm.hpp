#pragma once

#include <vector>

#include <simgrid/forward.h>
#include <simgrid/s4u/Barrier.hpp>

#include <wavescale/comm/library.hpp>
#include <wavescale/comm/mpi_comm.hpp>
#include <wavescale/platform/file_system.hpp>

namespace wavescale::engine {

/// What SMPI has no model of. All ranks share one, as they share the process.
struct SmpiWorld {
  /// Also tells SimGrid how the protocols change its links. Throws InputError for what SMPI cannot express.
  SmpiWorld(const platform::Machine& simulated, bool sends_eagerly);

  const platform::Machine* machine;
  bool eager_sends;
  platform::FileSystem file_system;
  simgrid::s4u::BarrierPtr barrier;
  AlgorithmLog algorithms;
};

/// Messages go through SMPI; time, storage and the collective networks are simulated beside it.
class SmpiComm final : public MpiComm {
 public:
  explicit SmpiComm(SmpiWorld& world) : MpiComm(MPI_COMM_WORLD), world_(&world) {}

  Operation send(int peer, int tag, Outgoing message) override;
  Operation isend(int peer, int tag, Outgoing message, Request& request) override;
  Operation compute(double seconds) override;
  Operation charge(double seconds) override { return compute(seconds); }
  Operation write(const std::filesystem::path& file, std::uint64_t offset, Outgoing content) override;

  bool offloads(Collective collective) const override { return world_->machine->offloads(collective); }
  Operation offload(Collective collective, std::uint64_t bytes) override;
  Operation align() override;

  SimulatedMpi simulated_mpi() const override { return world_->machine->simulated_mpi(world_->algorithms); }
  int node_of(int rank) const override { return world_->machine->node_of(rank); }

 private:
  std::byte* scratch(Batch& batch, std::uint64_t size) override;
  void wait_for_all(std::span<MPI_Request> handles) override;
  void keep_gap(int peer, std::uint64_t size);

  SmpiWorld* world_;
  double next_send_at_ = 0;
};

}  // namespace wavescale::engine
