// Files of measurements: the output of IMB and of the OSU benchmarks as they print it, and CSV.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <wavescale/workloads/microbench/benchmarks.hpp>

namespace wavescale::calibration {

using microbench::Measurement;

/// What a benchmark's output does not say about its job.
struct JobLayout {
  std::optional<int> ranks_per_node;
  std::optional<int> ranks;
  /// Of a CSV without that column.
  std::optional<microbench::Timing> timing;
  /// For a job of over two ranks, if `ranks_per_node` is not given.
  std::optional<int> platform_ranks_per_node;
};

struct Measurements {
  std::vector<Measurement> points;
  /// The files' names, in words.
  std::string source;
  /// What was assumed, and what was passed over.
  std::vector<std::string> notes;
};

/// Throws InputError, whose message begins with `what`.
microbench::Timing timing_named(std::string_view what, std::string_view name);

/// Throws InputError, with the file and the line.
Measurements read_measurements(std::span<const std::string> files, const JobLayout& layout);

}  // namespace wavescale::calibration
