#include <nlohmann/json.hpp>

#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/study/simulate.hpp>
#include <wavescale/workloads/replay/replay.hpp>

namespace wavescale {

Simulated simulate(const Machine& machine, const EngineChoice& choice, const RankProgram& program) {
  if (choice.engine == Engine::loggp) {
    return simulate_loggp(machine, choice.network, program);
  }
  try {
    return simulate_smpi(machine, choice.eager_sends, program);
  } catch (const Deadlock&) {
    simulate_loggp(machine, choice.network, program);  // SMPI cannot say who waits for whom, and this can
    throw;
  }
}

Json simulate_run(const RunConfig& config, const Plan& plan, const Machine& machine,
                  const std::filesystem::path& folder) {
  Progress progress;
  Experiment experiment(config, {0, static_cast<std::size_t>(machine.ranks())}, folder, progress);
  Simulated simulated;
  try {
    simulated = simulate(machine, plan, [&](Comm& comm) { return experiment.run_rank(comm); });
  } catch (const Deadlock&) {
    if (const replay::Replay* const replay = config.workload->as_replay()) {
      throw Deadlock("{}", replay->explain_deadlock());
    }
    throw;
  }
  experiment.write_trace();
  return conclude_run(folder, experiment.log(), experiment.times(), simulated.messages,
                      {&config, plan, &machine, {"simgrid", simgrid_version()}}, progress);
}

}  // namespace wavescale
