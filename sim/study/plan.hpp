#pragma once

#include <cstdint>

#include <wavescale/study/run_config.hpp>

namespace wavescale {

/// How a run will be made, and a forecast of what it takes.
struct Plan : EngineChoice {
  double messages = 0;
  /// The peak, in the process that needs most.
  double memory_bytes = 0;
};

/// Settles what the config leaves to "auto". Throws InputError if it asks for what the engine cannot do.
/// `launched_under` is the engine of the launcher that started this program, if one did.
Plan plan_run(const RunConfig& config, std::optional<Engine> launched_under = {});

/// Throws InputError, with the estimate, unless this host has the memory.
void check_memory(const Plan& plan);

/// The same for a replay, whose program needs `rank_bytes` for each rank.
void check_replay_memory(Engine engine, int ranks, double rank_bytes);

}  // namespace wavescale
