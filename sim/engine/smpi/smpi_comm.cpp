#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/engine/smpi/smpi_comm.hpp>

namespace wavescale {

SmpiWorld::SmpiWorld(const Machine& simulated)
    : machine(&simulated),
      file_system(simulated),
      meeting(simgrid::s4u::Barrier::create(static_cast<unsigned>(simulated.ranks()))),
      scratch(new std::byte[max_message_bytes]) {}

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
