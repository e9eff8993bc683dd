// Who waits for whom in a replay, why, and the critical path, in one pass and in memory that does not grow
// with the calls. A wait lasts from the start of a call until the start of the last call that it needed.
#pragma once

#include <map>

#include <wavescale/engine/engine.hpp>
#include <wavescale/study/diagnosis/findings.hpp>
#include <wavescale/workloads/replay/replay.hpp>

namespace wavescale::diagnosis {

struct WaitSettings {
  /// For regions that count under another's name.
  std::map<std::string, std::string> joined;
  /// Of the timeline, with a rank that it must show.
  std::uint32_t step = 0;
  int rank = 0;
  /// Shorter waits are traced back only now and then, in proportion to their time.
  double least_traced_s = 0;
  /// A longer message waits for its receive.
  std::uint64_t eager_limit = 0;
};

/// Throws Deadlock.
Waiting find_waits(replay::Replay& replay, engine::Engine& engine, const WaitSettings& settings);

}  // namespace wavescale::diagnosis
