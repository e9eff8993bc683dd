#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <wavescale/load/measure.hpp>
#include <wavescale/study/diagnosis.hpp>
#include <wavescale/study/efficiency.hpp>
#include <wavescale/study/experiment.hpp>
#include <wavescale/study/host.hpp>
#include <wavescale/study/plan.hpp>

namespace wavescale {

class Machine;

struct RegionResult {
  RegionInfo stored;
  ErrorFigures error;
  Diagnosis diagnosis;
};

/// The figures of one run.
struct Measurements {
  std::uint64_t ranks = 0;
  std::uint64_t steps = 0;
  std::uint64_t messages = 0;
  RunTimes times;
  std::uint64_t compressed_bytes = 0;
  std::vector<RegionResult> regions;
  HostUsage host;
  std::optional<Efficiency> efficiency;
  std::optional<std::uint64_t> trace_bytes;
};

/// How they came about. Real MPI has no machine.
struct Provenance {
  const RunConfig* config = nullptr;
  Plan plan;
  const Machine* machine = nullptr;
  /// Of the library that carried the messages, such as {"simgrid", "3.32"}.
  std::pair<std::string, std::string> library;
  /// Beside those that follow from the config.
  std::vector<std::string> notes;
};

/// The content of result.json.
Json result_json(const Measurements& measured, const Provenance& provenance);

/// Has every figure that this run will have.
Json blank_figures(const RunConfig& config);

/// Has every key that this run will have on a simulated machine.
Json blank_result(const RunConfig& config, const Plan& plan);

}  // namespace wavescale
