// Comm on MPI itself. Every operation is over when its call returns, so no task is ever suspended:
//
//     MpiComm comm(MPI_COMM_WORLD);
//     barrier(comm).result();
//
// The same source is compiled against SimGrid's MPI for the smpi engine.
#pragma once

#include <cstdint>
#include <vector>

#include <mpi.h>

#include <wavescale/base/bytes.hpp>
#include <wavescale/comm/comm.hpp>

namespace wavescale {

class MpiComm : public Comm {
 public:
  /// Borrows the communicator.
  explicit MpiComm(MPI_Comm communicator);
  virtual ~MpiComm() = default;

  int size() const override { return size_; }
  double clock() const override;

  Operation send(int peer, int tag, Outgoing message) override;
  Operation recv(int peer, int tag, Incoming message) override;
  Operation isend(int peer, int tag, Outgoing message, Request& request) override;
  Operation irecv(int peer, int tag, Incoming message, Request& request) override;
  Operation wait(Request& request) override;
  Operation wait_some(std::span<Request* const> requests) override;

  Operation compute(double seconds) override;
  Operation charge(double seconds) override;
  Operation write(const std::filesystem::path& file, std::uint64_t offset, Outgoing content) override;

  bool offloads(Collective collective) const override;
  Operation offload(Collective collective, std::uint64_t bytes) override;
  Operation align() override;

  std::uint64_t messages_received() const { return messages_received_; }

 protected:
  /// The operations of one Request, and the memory of those that were given only a size.
  struct Batch {
    std::vector<MPI_Request> handles;
    std::vector<Bytes> buffers;
    std::size_t buffers_in_use = 0;
  };

  /// Memory whose content nobody reads, good until the batch is complete.
  virtual std::byte* scratch(Batch& batch, std::uint64_t size);
  virtual void wait_for_all(std::span<MPI_Request> handles);

 private:
  Batch& batch_of(Request& request);
  void retire(Request& request);

  MPI_Comm communicator_;
  int size_ = 0;
  double began_at_;
  std::uint64_t messages_received_ = 0;
  std::vector<Batch> batches_;
  std::vector<std::uint32_t> idle_batches_;
};

}  // namespace wavescale
