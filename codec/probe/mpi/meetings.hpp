// Brings all ranks together for a flush, and cannot deadlock a program whose ranks are not in step.
//
// A rank that wants to flush enters a non-blocking barrier and waits a limited time. Then it votes, in a
// non-blocking reduction, on whether the barrier ended in time. If not, it goes back to its program at once.
// If so, every rank has arrived and will soon vote, so waiting for the result is safe. A rank in MPI_Finalize
// attends one meeting after another, until all the others are there too.
#pragma once

#include <array>
#include <cstdint>
#include <list>

#include <mpi.h>

#include <wavescale/probe/host.hpp>

namespace wavescale::probe {

class Meetings {
 public:
  enum class Outcome : std::uint8_t { missed, all_here, all_finished };

  Meetings(const Host& host, MPI_Comm communicator) : host_(host), communicator_(communicator) {}

  Outcome attend(double patience_s);
  Outcome attend_finished();

 private:
  struct Meeting {
    MPI_Request arrival = MPI_REQUEST_NULL;
    MPI_Request vote = MPI_REQUEST_NULL;
    /// Whether in time, and whether finished.
    std::array<int, 2> own{};
    std::array<int, 2> all{};
  };

  Meeting& arrive();
  Outcome vote(bool in_time, bool finished);

  Host host_;
  MPI_Comm communicator_;
  /// The present one last, after those that this rank walked out of.
  std::list<Meeting> open_;
};

}  // namespace wavescale::probe
