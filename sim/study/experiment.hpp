#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include <wavescale/parallel/appender.hpp>
#include <wavescale/study/progress.hpp>
#include <wavescale/study/run_config.hpp>

namespace wavescale {

// Seconds from the start of a stage until its last rank is there. These two hold nothing but doubles, so that
// real MPI can take their maximum as an array.
struct StageTimes {
  double app_s = 0;
  /// With a file for each rank, and with one that all ranks write their part of.
  double raw_dump_s = 0;
  double raw_shared_s = 0;
};

struct FlushTimes {
  double entered = 0;
  PhaseEnds phase_ends{};
};

struct RunTimes {
  StageTimes stages;
  /// Without `flush_every`, the one compression that follows the run.
  std::vector<FlushTimes> flushes;
  bool flushed_while_running = false;
};

inline constexpr const char* archive_name = "load.wsl";

/// What the ranks of a run do on any engine: the workload; compressing its load, or with `flush_every` the
/// workload once more with its flushes; and, to compare with, writing that load raw. All ranks begin each
/// stage together, so that waiting for the one before does not count as its cost.
class Experiment {
 public:
  /// `hosted` are the ranks that live in this process, and `folder` is where they write.
  Experiment(const RunConfig& config, Interval hosted, const std::filesystem::path& folder,
             Progress& progress);

  Task<> run_rank(Comm& comm);

  LoadLog& log() { return log_; }
  /// Over the hosted ranks.
  const RunTimes& times() const { return times_; }

 private:
  struct Flusher {
    Appender appender;
    double began_at = 0;
    std::size_t flushes = 0;
  };

  Task<> run_with_flushes(Comm& comm);
  Task<> flush(Comm& comm);
  RankRows rows_from(const Comm& comm, std::size_t step);
  void note_phases(FlushTimes& flush, const PhaseEnds& ends, double began_at);
  Comm::Operation write_raw(Comm& comm, bool shared_file);

  Workload* workload_;
  Interval hosted_;
  LoadLog log_;
  ParallelJob job_;
  /// Of the steps that remain at the end.
  ParallelJob last_job_;
  std::vector<Flusher> flushers_;
  std::filesystem::path folder_;
  Progress* progress_;
  RunTimes times_;
  int ranks_compressed_ = 0;
};

}  // namespace wavescale
