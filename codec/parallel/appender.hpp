// An archive that grows while the program runs. Every rank keeps an Appender, and all flush together:
//
//     Appender appender;
//     ...  // every N steps:
//     const ParallelJob job(regions, comm.size(), steps_since_last_flush, settings, "load.wsl");
//     co_await appender.append(comm, job, rows);
//
// Once rank 0 has returned, the file is a whole archive of all steps so far, and a kill during a later append
// leaves it so. Each append meets the bound over its own range, and so over the whole run's.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <wavescale/load/tally.hpp>
#include <wavescale/parallel/compress.hpp>

namespace wavescale {

class Appender {
 public:
  /// Every job has the same ranks, settings and file, which is new or empty at first. Its regions may differ
  /// from the last job's: a region is zero in the steps of the jobs that lack it. Throws InputError, on all
  /// ranks and before anything is sent, if the archive would pass its limits on steps or regions.
  Task<PhaseEnds> append(Comm& comm, const ParallelJob& job, RankRows rows);

 private:
  void count_in(const ParallelJob& job, const RankRows& rows, Work& work);
  Task<> close_segment(Comm& comm, const ParallelJob& job) const;

  /// This rank's, in each region so far.
  std::vector<std::string> regions_;
  std::vector<RankTally> totals_;
  std::size_t steps_ = 0;
  std::size_t segments_ = 0;
  /// Of the file. Only rank 0 knows it.
  std::uint64_t end_ = 0;
};

}  // namespace wavescale
