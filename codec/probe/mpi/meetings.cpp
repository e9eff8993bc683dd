#include <wavescale/probe/mpi/meetings.hpp>

namespace wavescale::probe {

Meetings::Outcome Meetings::attend(double patience_s) {
  Meeting& meeting = arrive();
  const double deadline = host_.wall_clock() + patience_s;
  int all_arrived = 0;
  while (all_arrived == 0 && host_.wall_clock() < deadline) {
    PMPI_Test(&meeting.arrival, &all_arrived, MPI_STATUS_IGNORE);
  }
  return vote(all_arrived != 0, false);
}

Meetings::Outcome Meetings::attend_finished() {
  PMPI_Wait(&arrive().arrival, MPI_STATUS_IGNORE);
  return vote(true, true);
}

Meetings::Meeting& Meetings::arrive() {
  Meeting& meeting = open_.emplace_back();
  PMPI_Ibarrier(communicator_, &meeting.arrival);
  return meeting;
}

Meetings::Outcome Meetings::vote(bool in_time, bool finished) {
  Meeting& meeting = open_.back();
  meeting.own = {in_time ? 1 : 0, finished ? 1 : 0};
  PMPI_Iallreduce(meeting.own.data(), meeting.all.data(), 2, MPI_INT, MPI_MIN, communicator_, &meeting.vote);
  if (!in_time) {
    return Outcome::missed;
  }
  for (Meeting& earlier : open_) {
    PMPI_Wait(&earlier.arrival, MPI_STATUS_IGNORE);
    PMPI_Wait(&earlier.vote, MPI_STATUS_IGNORE);
  }
  const auto [all_in_time, all_finished] = meeting.all;
  open_.clear();
  if (all_in_time == 0) {
    return Outcome::missed;
  }
  return all_finished != 0 ? Outcome::all_finished : Outcome::all_here;
}

}  // namespace wavescale::probe
