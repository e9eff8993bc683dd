#include <algorithm>

#include <wavescale/base/files.hpp>
#include <wavescale/comm/mpi_comm.hpp>

namespace wavescale {
namespace {

int rank_in(MPI_Comm communicator) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

void check(int status) {
  if (status != MPI_SUCCESS) {
    throw Error("an MPI call failed with code {}", status);
  }
}

int count_of(std::uint64_t bytes) {
  if (bytes > max_message_bytes) {
    throw Error("a message of {} bytes is longer than MPI can count", bytes);
  }
  return static_cast<int>(bytes);
}

int mpi_source(int peer) {
  return peer == any_source ? MPI_ANY_SOURCE : peer;
}

int mpi_tag(int tag) {
  return tag == any_tag ? MPI_ANY_TAG : tag;
}

}  // namespace

MpiComm::MpiComm(MPI_Comm communicator)
    : Comm(rank_in(communicator)), communicator_(communicator), began_at_(MPI_Wtime()) {
  MPI_Comm_size(communicator, &size_);
}

double MpiComm::clock() const {
  return MPI_Wtime() - began_at_;
}

MpiComm::Batch& MpiComm::batch_of(Request& request) {
  if (!request.active) {
    if (idle_batches_.empty()) {
      idle_batches_.push_back(static_cast<std::uint32_t>(batches_.size()));
      batches_.emplace_back();
    }
    request.active = true;
    request.pending = idle_batches_.back();
    idle_batches_.pop_back();
  }
  return batches_[request.pending];
}

void MpiComm::retire(Request& request) {
  Batch& batch = batch_of(request);
  batch.handles.clear();
  batch.buffers_in_use = 0;
  idle_batches_.push_back(request.pending);
  request.active = false;
}

std::byte* MpiComm::scratch(Batch& batch, std::uint64_t size) {
  batch.buffers.resize(std::max(batch.buffers.size(), batch.buffers_in_use + 1));
  Bytes& buffer = batch.buffers[batch.buffers_in_use++];
  buffer.resize(std::max(buffer.size(), size));
  return buffer.data();
}

Comm::Operation MpiComm::send(int peer, int tag, Outgoing message) {
  Request holds_scratch;
  const std::byte* data = message.data ? message.data : scratch(batch_of(holds_scratch), message.size);
  check(MPI_Send(data, count_of(message.size), MPI_BYTE, peer, tag, communicator_));
  retire(holds_scratch);
  return proceed();
}

Comm::Operation MpiComm::recv(int peer, int tag, Incoming message) {
  Request holds_scratch;
  std::byte* data = message.data ? message.data : scratch(batch_of(holds_scratch), message.size);
  check(MPI_Recv(data, count_of(message.size), MPI_BYTE, mpi_source(peer), mpi_tag(tag), communicator_,
                 MPI_STATUS_IGNORE));
  ++messages_received_;
  retire(holds_scratch);
  return proceed();
}

Comm::Operation MpiComm::isend(int peer, int tag, Outgoing message, Request& request) {
  Batch& batch = batch_of(request);
  check(MPI_Isend(message.data ? message.data : scratch(batch, message.size), count_of(message.size),
                  MPI_BYTE, peer, tag, communicator_, &batch.handles.emplace_back()));
  return proceed();
}

Comm::Operation MpiComm::irecv(int peer, int tag, Incoming message, Request& request) {
  Batch& batch = batch_of(request);
  check(MPI_Irecv(message.data ? message.data : scratch(batch, message.size), count_of(message.size),
                  MPI_BYTE, mpi_source(peer), mpi_tag(tag), communicator_, &batch.handles.emplace_back()));
  ++messages_received_;
  return proceed();
}

void MpiComm::wait_for_all(std::span<MPI_Request> handles) {
  if (!handles.empty()) {
    check(MPI_Waitall(static_cast<int>(handles.size()), handles.data(), MPI_STATUSES_IGNORE));
  }
}

Comm::Operation MpiComm::wait(Request& request) {
  wait_for_all(batch_of(request).handles);
  retire(request);
  return proceed();
}

Comm::Operation MpiComm::wait_some(std::span<Request* const> requests) {
  // A request is not complete before its last operation is, so it is enough to watch those.
  std::vector<MPI_Request> last_handles;
  for (Request* request : requests) {
    last_handles.push_back(batch_of(*request).handles.back());
  }
  while (true) {
    int index = 0;
    check(MPI_Waitany(static_cast<int>(last_handles.size()), last_handles.data(), &index, MPI_STATUS_IGNORE));
    Request& advanced = *requests[static_cast<std::size_t>(index)];
    std::vector<MPI_Request>& handles = batch_of(advanced).handles;
    handles.pop_back();
    if (handles.empty()) {
      retire(advanced);
      return proceed();
    }
    last_handles[static_cast<std::size_t>(index)] = handles.back();
  }
}

Comm::Operation MpiComm::compute(double seconds) {
  const double until = MPI_Wtime() + seconds;
  while (MPI_Wtime() < until) {
  }
  return proceed();
}

Comm::Operation MpiComm::charge(double /*seconds*/) {
  return proceed();
}

Comm::Operation MpiComm::write(const std::filesystem::path& file, std::uint64_t offset, Outgoing content) {
  const Bytes zeros(content.data ? 0 : content.size);
  write_into(file, offset, {content.data ? content.data : zeros.data(), content.size});
  return proceed();
}

bool MpiComm::offloads(Collective /*collective*/) const {
  return false;
}

Comm::Operation MpiComm::offload(Collective /*collective*/, std::uint64_t /*bytes*/) {
  throw Error("MPI offers no collective network");
}

Comm::Operation MpiComm::align() {
  check(MPI_Barrier(communicator_));
  return proceed();
}

}  // namespace wavescale
