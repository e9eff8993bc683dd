#include <bit>

#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/engine/smpi/smpi_comm.hpp>

namespace wavescale {

SmpiWorld::SmpiWorld(const Machine& simulated, bool sends_eagerly)
    : machine(&simulated),
      eager_sends(sends_eagerly),
      file_system(simulated),
      meeting(simgrid::s4u::Barrier::create(static_cast<unsigned>(simulated.ranks()))) {}

std::byte* SmpiComm::scratch(Batch& /*batch*/, std::uint64_t size) {
  std::vector<Bytes>& buffers = world_->scratch;
  if (buffers.empty() || buffers.back().size() < size) {
    buffers.emplace_back(std::bit_ceil(size));
  }
  return buffers.back().data();
}

/// SMPI's MPI_Waitall is quadratic in its requests. Without eager sends, completing one takes no time, so
/// waiting for each in turn ends at the same moment.
void SmpiComm::wait_for_all(std::span<MPI_Request> handles) {
  if (world_->eager_sends) {
    MpiComm::wait_for_all(handles);
    return;
  }
  for (MPI_Request& handle : handles) {
    MPI_Wait(&handle, MPI_STATUS_IGNORE);
  }
}

Comm::Operation SmpiComm::compute(double seconds) {
  if (seconds > 0) {
    simgrid::s4u::this_actor::sleep_for(seconds);
  }
  return proceed();
}

Comm::Operation SmpiComm::write(const std::filesystem::path& file, std::uint64_t offset, Outgoing content) {
  if (content.data != nullptr) {
    File::for_writing(file).write_at(offset, {content.data, content.size});
  }
  const double now = simgrid::s4u::Engine::get_clock();
  return compute(world_->file_system.write(rank(), content.size, now) - now);
}

Comm::Operation SmpiComm::offload(Collective collective, std::uint64_t bytes) {
  world_->meeting->wait();
  return compute(world_->machine->offload_time(collective, bytes));
}

Comm::Operation SmpiComm::align() {
  world_->meeting->wait();
  return proceed();
}

}  // namespace wavescale
