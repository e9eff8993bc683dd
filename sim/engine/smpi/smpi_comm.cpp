#include <algorithm>

#include <simgrid/kernel/resource/NetworkModelIntf.hpp>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/s4u/NetZone.hpp>

#include <wavescale/engine/smpi/settings.hpp>
#include <wavescale/engine/smpi/smpi_comm.hpp>
#include <wavescale/engine/smpi/zone.hpp>
#include <wavescale/engine/store.hpp>

namespace wavescale::engine {
namespace {

namespace s4u = simgrid::s4u;

/// SimGrid asks for a factor on each message's latency, and for one on its bandwidth. It has no handshake, so
/// a long message pays for both signals, even where its receiver is late and one has arrived.
void change_links(const platform::MpiCosts& mpi, bool is_from_xml) {
  // They copy what they need, since ranks under smpirun still send after the run.
  const auto as_callback = [&mpi, is_from_xml](const auto& factor_of) {
    return [mpi, factor_of, is_from_xml](double size, const s4u::Host* from, const s4u::Host* to,
                                         const std::vector<s4u::Link*>& links, const auto& /*zones*/) {
      static const std::vector<platform::Protocol> plain(1);
      platform::LinkCost path;
      for (const s4u::Link* link : links) {
        path = path.then({link->get_latency(), link->get_bandwidth()});
      }
      path = is_from_xml ? path_cost_between(from, to) : path;
      const auto bytes = static_cast<std::uint64_t>(std::max(size - platform::envelope_bytes, 0.0));
      return factor_of(from == to ? plain : mpi.protocols, bytes, path);
    };
  };
  using Protocols = std::vector<platform::Protocol>;
  auto* const model = s4u::Engine::get_instance()->get_netzone_root()->get_network_model();
  model->set_lat_factor_cb(
      as_callback([mpi](const Protocols& protocols, std::uint64_t bytes, const platform::LinkCost& path) {
        const double signals =
            mpi.handshake && bytes > mpi.eager_limit ? 2 * protocols.front().latency_of(path.latency, 0) : 0;
        return path.latency > 0
                   ? (platform::protocol_for(protocols, bytes).latency_of(path.latency, bytes) + signals) /
                         path.latency
                   : 1;
      }));
  model->set_bw_factor_cb(as_callback([](const Protocols& protocols, std::uint64_t bytes,
                                         const platform::LinkCost& path) {
    return 1 / (platform::protocol_for(protocols, bytes).byte_gap.of(1 / path.bandwidth) * path.bandwidth);
  }));
}

}  // namespace

SmpiWorld::SmpiWorld(const platform::Machine& simulated, bool sends_eagerly)
    : machine(&simulated),
      eager_sends(sends_eagerly),
      file_system(simulated),
      barrier(s4u::Barrier::create(static_cast<unsigned>(simulated.ranks()))) {
  if (const auto beyond = beyond_smpi(simulated.platform(), sends_eagerly)) {
    throw InputError("{}", *beyond);
  }
  const platform::MpiCosts& mpi = simulated.platform().mpi;
  if (mpi.handshake || std::ranges::any_of(mpi.protocols, &platform::Protocol::changes_links)) {
    change_links(mpi, !simulated.topology().has_graph());
  }
}

Comm::Operation SmpiComm::send(int peer, int tag, Outgoing message) {
  keep_gap(peer, message.size);
  return MpiComm::send(peer, tag, message);
}

Comm::Operation SmpiComm::isend(int peer, int tag, Outgoing message, Request& request) {
  keep_gap(peer, message.size);
  return MpiComm::isend(peer, tag, message, request);
}

/// SMPI has no setting for it.
void SmpiComm::keep_gap(int peer, std::uint64_t size) {
  const platform::Machine& machine = *world_->machine;
  if (peer >= 0 && peer < machine.ranks() && machine.node_of(peer) != machine.node_of(rank())) {
    const double now = s4u::Engine::get_clock();
    const double begin = std::max(now, next_send_at_);
    next_send_at_ = begin + platform::protocol_for(machine.platform().mpi.protocols, size).send_gap;
    if (begin > now) {
      s4u::this_actor::sleep_for(begin - now);
    }
  }
}

/// SMPI copies nothing to or from MPI_BOTTOM, not even to buffer an eager message.
std::byte* SmpiComm::scratch(Batch& /*batch*/, std::uint64_t /*size*/) {
  return static_cast<std::byte*>(MPI_BOTTOM);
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
    s4u::this_actor::sleep_for(seconds);
  }
  return proceed();
}

Comm::Operation SmpiComm::write(const std::filesystem::path& file, std::uint64_t offset, Outgoing content) {
  store(file, offset, content);
  const double now = s4u::Engine::get_clock();
  return compute(
      world_->file_system.write(rank(), world_->file_system.open(rank(), file), content.size, now) - now);
}

Comm::Operation SmpiComm::offload(Collective collective, std::uint64_t bytes) {
  AlgorithmLog::note_network(*this, collective);
  world_->barrier->wait();
  return compute(world_->machine->offload_time(collective, bytes));
}

Comm::Operation SmpiComm::align() {
  world_->barrier->wait();
  return proceed();
}

}  // namespace wavescale::engine
