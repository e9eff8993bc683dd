// What needs both simulated engines. These link SimGrid, so call them in a child process.
#pragma once

#include <filesystem>

#include <wavescale/engine/engine.hpp>
#include <wavescale/platform/machine.hpp>
#include <wavescale/study/plan.hpp>
#include <wavescale/study/run_folder.hpp>

namespace wavescale {

/// Runs the program on the chosen engine. Throws Deadlock, naming who waits for whom.
Simulated simulate(const Machine& machine, const EngineChoice& choice, const RankProgram& program);

/// Makes the run in the folder, and returns its result.
Json simulate_run(const RunConfig& config, const Plan& plan, const Machine& machine,
                  const std::filesystem::path& folder);

}  // namespace wavescale
