#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <wavescale/load/settings.hpp>
#include <wavescale/platform/placement.hpp>
#include <wavescale/platform/platform.hpp>
#include <wavescale/study/engine_choice.hpp>
#include <wavescale/study/expectations.hpp>
#include <wavescale/trace/recorder.hpp>
#include <wavescale/workloads/workload.hpp>

namespace wavescale {

inline constexpr int max_steps = 1 << 24;

/// What a run's config says, checked. Reading one builds nothing that grows with the ranks.
struct RunConfig {
  Platform platform;
  Placement placement;
  EngineRequest engine;
  std::unique_ptr<Workload> workload;
  OsNoise os_noise;
  Settings codec;
  /// In steps; 0 compresses only at the end.
  int flush_every = 0;
  bool keep_exact = false;
  /// If the workload is traced.
  std::optional<trace::RecorderSettings> trace;
  /// Whether it runs once more, on an ideal network, for the POP efficiencies.
  bool efficiencies = false;
  std::vector<Expectation> expectations;
  /// With every default filled in.
  std::shared_ptr<const Json> resolved;

  int steps_per_flush() const {
    return flush_every > 0 ? std::min(flush_every, workload->steps()) : workload->steps();
  }
  /// That at the end included.
  int flushes() const { return (workload->steps() - 1) / steps_per_flush() + 1; }
};

/// What the program that reads a config adds to it.
struct Surroundings {
  XmlReader read_xml;
  /// Under `mpirun` or `smpirun`, how many processes there are.
  std::optional<int> launched_ranks;
};

/// Throws InputError, with the JSON path. File names are relative to `folder`.
RunConfig read_run_config(const Json& config, const std::filesystem::path& folder,
                          const Surroundings& surroundings);

/// Each of `changes` is "key.path=value".
RunConfig load_run_config(const std::filesystem::path& file, std::span<const std::string> changes,
                          const Surroundings& surroundings);

}  // namespace wavescale
