// The patterns of IMB and of the OSU benchmarks, timed as those time them, on any Comm.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <wavescale/comm/algorithms.hpp>

namespace wavescale::microbench {

enum class Timing : std::uint8_t {
  max,   ///< One call after a barrier, on the slowest rank, as IMB has it.
  mean,  ///< The same, averaged over the ranks, as OSU has it.
  loop,  ///< Calls back to back, on the slowest rank.
};

inline constexpr std::array<std::string_view, 3> timing_names{"max", "mean", "loop"};

/// What a job had of its machine. Either list is empty where that is not known.
struct Allocation {
  /// In order of rank.
  std::vector<int> nodes;
  /// Of its torus or mesh.
  std::vector<int> sides;
};

/// One line of a benchmark's output.
struct Measurement {
  std::string benchmark;
  /// Open MPI's name for it, if a collective's was forced.
  std::string algorithm;
  int nodes = 1;
  int ranks_per_node = 1;
  /// The message, a collective's vector, or one block of one that has blocks.
  std::uint64_t bytes = 0;
  /// Barriers and point-to-point patterns always run in a loop.
  Timing timing = Timing::max;
  double seconds = 0;
  std::shared_ptr<const Allocation> allocation;

  int ranks() const { return nodes * ranks_per_node; }
  bool is_pingpong() const { return benchmark.starts_with("pingpong"); }
};

/// How to make a measurement again.
class Benchmark {
 public:
  /// Throws InputError for an unknown benchmark or algorithm, or one that cannot run on its ranks.
  explicit Benchmark(const Measurement& measurement);

  /// A library returns at once from a collective without bytes.
  bool does_nothing() const {
    return collective_ && collective_ != CollectiveKind::barrier && measurement_.bytes == 0;
  }

  /// Whether it is a collective whose algorithm the library chooses.
  bool leaves_choice() const { return collective_ && forced_ == nullptr; }

  /// Forecasts, of all ranks together and of one.
  double messages(Library library) const;
  double buffer_bytes() const;

  /// One rank's time, in seconds. By default a loop is as short as a simulation allows.
  Task<double> time_rank(Comm& comm, std::optional<int> iterations = {}) const;
  /// What the benchmark prints, from those of all ranks.
  double figure(std::span<const double> times) const;

  struct Pattern;

 private:
  int usual_iterations() const;
  Task<> iterate(Comm& comm) const;

  Measurement measurement_;
  const Pattern* pattern_ = nullptr;
  std::optional<CollectiveKind> collective_;
  const CollectiveAlgorithm* forced_ = nullptr;
};

}  // namespace wavescale::microbench
