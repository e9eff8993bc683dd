#pragma once

#include <cstdint>
#include <vector>

#include <wavescale/engine/dependencies.hpp>

namespace wavescale {

/// The chain of events that sets a stage's time. Its parts add up to `seconds`.
struct CriticalPath {
  /// Those between nodes, which is dT/dL: the seconds that the stage grows by for each second of latency.
  std::int64_t messages = 0;
  double seconds = 0;
  double rank_s = 0;
  double memory_s = 0;
  double latency_s = 0;
  double bytes_s = 0;
  double queue_s = 0;
  double collective_s = 0;
};

/// One for each stage, which ends where all ranks align. Of several critical paths it is the one with the
/// most messages, since that one stays critical as the latency grows.
std::vector<CriticalPath> critical_paths(const Dependencies& dependencies);

}  // namespace wavescale
