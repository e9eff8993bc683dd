#pragma once

#include <array>
#include <filesystem>

#include <wavescale/parallel/compress.hpp>
#include <wavescale/study/progress.hpp>
#include <wavescale/study/run_config.hpp>

namespace wavescale {

/// Seconds from the start of each stage until the last rank is through it. Nothing but doubles, so that real
/// MPI can take their maximum as an array.
struct StageTimes {
  double app_s = 0;
  PhaseEnds phase_ends{};
  /// With a file for each rank, and with one that all ranks write their part of.
  double raw_dump_s = 0;
  double raw_shared_s = 0;
};

inline constexpr const char* archive_name = "load.wsl";

/// What the ranks of a run do on any engine: the workload; compressing its load; and, to compare with,
/// writing that load raw. All ranks begin each stage together, so that waiting for the one before does not
/// count as its cost.
class Experiment {
 public:
  /// `hosted` are the ranks that live in this process, and `folder` is where they write.
  Experiment(const RunConfig& config, Interval hosted, const std::filesystem::path& folder,
             Progress& progress);

  Task<> run_rank(Comm& comm);

  LoadLog& log() { return log_; }
  /// Over the hosted ranks.
  const StageTimes& times() const { return times_; }

 private:
  void note_phases(const PhaseEnds& ends, double began_at);
  Comm::Operation write_raw(Comm& comm, bool shared_file);

  Workload* workload_;
  LoadLog log_;
  ParallelJob job_;
  std::filesystem::path folder_;
  Progress* progress_;
  StageTimes times_;
  int ranks_compressed_ = 0;
};

}  // namespace wavescale
