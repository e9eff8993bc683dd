// A rank's trace, and what MPI's handles stand for in it.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <mpi.h>

#include <wavescale/trace/recorder.hpp>

namespace wavescale::probe {

class Tracer {
 public:
  explicit Tracer(double time_error);

  void finalize(double compute_s);
  /// All ranks call it. Rank 0 returns the file's size, or warns.
  std::optional<std::uint64_t> write(Comm& comm, const std::filesystem::path& file);
  double seconds_spent() const { return seconds_spent_; }

 private:
  friend class TracedCall;

  struct Communicator {
    /// Nothing if it has members outside MPI_COMM_WORLD.
    std::optional<int> number;
    int rank = 0;
    int size = 0;
    /// For an intercommunicator, each remote rank's place among the members of both groups.
    std::vector<int> remote_places;
  };
  struct Pending {
    trace::RequestId id = 0;
    /// Where MPI put the handle.
    const MPI_Request* variable = nullptr;
    MPI_Comm communicator = MPI_COMM_NULL;
    bool wildcard = false;
    bool cancelling = false;
  };
  struct Persistent {
    trace::Event event;
    MPI_Comm communicator;
  };
  /// One that MPI_Mprobe took out of the queue.
  struct Message {
    MPI_Comm communicator;
    int source;
    int tag;
  };

  /// Adds it if it is new, with the members of `like`.
  const Communicator& communicator(MPI_Comm handle, MPI_Comm like);
  const Communicator& communicator(MPI_Comm handle) { return communicator(handle, handle); }
  /// MPI gives all requests that finished at once the same handle, so those are told apart by their variable,
  /// and failing that by their age. Nothing for a null or inactive request.
  std::optional<Pending> take_pending(MPI_Request handle, const MPI_Request* variable);

  std::mutex mutex_;
  trace::Recorder recorder_;
  /// The first error, after which nothing more is traced.
  std::string failure_;
  /// Before calls that made no event.
  double unspent_compute_s_ = 0;
  double seconds_spent_ = 0;
  std::unordered_map<MPI_Comm, Communicator> communicators_;
  std::unordered_map<MPI_Request, std::vector<Pending>> pending_;
  std::unordered_map<MPI_Request, Persistent> persistent_;
  std::unordered_map<MPI_Message, Message> messages_;
};

}  // namespace wavescale::probe
