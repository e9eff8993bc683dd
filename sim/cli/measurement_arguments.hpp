// What the commands that read files of measurements have in common.
#pragma once

#include <wavescale/cli/command.hpp>
#include <wavescale/study/calibration/measurements.hpp>

namespace wavescale::cli {

struct MeasurementArguments {
  std::vector<std::string> files;
  std::optional<std::int64_t> ranks_per_node;
  std::optional<std::int64_t> ranks;
  std::optional<std::string> timing;
  std::optional<std::string> allocations;
  std::vector<std::string> shapes;

  /// Those that describe the files.
  std::vector<Option> options();
  bool describes_files() const { return ranks_per_node || ranks || timing || allocations || !shapes.empty(); }
  /// Throws InputError.
  calibration::Measurements read(std::optional<int> platform_ranks_per_node) const;
};

}  // namespace wavescale::cli
