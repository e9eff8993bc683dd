#include <nlohmann/json.hpp>

#include <wavescale/analysis/critical_path.hpp>
#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/platform/machine.hpp>
#include <wavescale/sensitivity/run_path.hpp>
#include <wavescale/study/child_process.hpp>
#include <wavescale/study/experiment.hpp>
#include <wavescale/study/host.hpp>
#include <wavescale/study/interrupts.hpp>
#include <wavescale/study/plan.hpp>
#include <wavescale/study/staged_folder.hpp>

namespace wavescale {
namespace {

/// The dependencies, and Boost's copy of them.
constexpr double graph_bytes_per_message = 300;

Json find_path(const RunConfig& config, Stage stage, const std::filesystem::path& scratch) {
  const Plan plan = plan_run(config);
  if (plan.memory_bytes + plan.messages * graph_bytes_per_message > available_memory_bytes()) {
    return nullptr;
  }
  const Machine machine(config.platform, config.workload->ranks(), config.placement);
  Progress progress;
  Experiment experiment(config, {0, static_cast<std::size_t>(machine.ranks())}, scratch, progress);
  Dependencies dependencies;
  simulate_loggp(machine, plan.network, [&](Comm& comm) { return experiment.run_rank(comm); }, &dependencies);

  // An experiment aligns its ranks before the application too.
  const std::vector<CriticalPath> stages = critical_paths(dependencies);
  const CriticalPath& path = stages.at(stage == Stage::application ? 1 : 2);
  const CriticalPath less =
      stage == Stage::compression && config.flushes() > 1 ? stages.at(1) : CriticalPath();
  return {{"messages", path.messages - less.messages},
          {"seconds", path.seconds - less.seconds},
          {"rank_s", path.rank_s - less.rank_s},
          {"memory_s", path.memory_s - less.memory_s},
          {"latency_s", path.latency_s - less.latency_s},
          {"bytes_s", path.bytes_s - less.bytes_s},
          {"queue_s", path.queue_s - less.queue_s},
          {"collective_s", path.collective_s - less.collective_s}};
}

}  // namespace

Json critical_path_of_run(const Json& config, const std::filesystem::path& config_folder, Stage stage,
                          const std::filesystem::path& out) {
  const HeldInterrupts until_the_scratch_folder_is_gone;
  const StagedFolder scratch(out);
  return ask_child([&] {
    return find_path(read_run_config(config, config_folder, {read_simgrid_xml}), stage, scratch.path());
  });
}

}  // namespace wavescale
