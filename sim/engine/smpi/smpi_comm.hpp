#pragma once

#include <memory>

#include <simgrid/forward.h>
#include <simgrid/s4u/Barrier.hpp>

#include <wavescale/comm/mpi_comm.hpp>
#include <wavescale/platform/file_system.hpp>

namespace wavescale {

/// What SMPI has no model of. All ranks share one, as they share the process.
struct SmpiWorld {
  explicit SmpiWorld(const Machine& simulated);

  const Machine* machine;
  FileSystem file_system;
  simgrid::s4u::BarrierPtr meeting;
  /// One buffer serves every message that has only a size. Its pages exist only once they are touched.
  std::unique_ptr<std::byte[]> scratch;  // NOLINT(modernize-avoid-c-arrays): a vector would touch them all
};

/// Messages go through SMPI; time, storage and the collective networks are simulated beside it.
class SmpiComm final : public MpiComm {
 public:
  explicit SmpiComm(SmpiWorld& world) : MpiComm(MPI_COMM_WORLD), world_(&world) {}

  Operation compute(double seconds) override;
  Operation charge(double seconds) override { return compute(seconds); }
  Operation write(const std::filesystem::path& file, std::uint64_t offset, Outgoing content) override;

  bool offloads(Collective collective) const override { return world_->machine->offloads(collective); }
  Operation offload(Collective collective, std::uint64_t bytes) override;
  Operation align() override;

 private:
  std::byte* scratch(Batch& /*batch*/, std::uint64_t /*size*/) override { return world_->scratch.get(); }

  SmpiWorld* world_;
};

}  // namespace wavescale
