#include <wavescale/engine/smpi/limits.hpp>
#include <wavescale/study/host.hpp>
#include <wavescale/study/plan.hpp>
#include <wavescale/study/wording.hpp>

namespace wavescale {
namespace {

// Bytes, fitted to the peaks that docs/benchmarks.md lists.
constexpr double program_bytes = 40e6;
constexpr double loggp_rank_bytes = 2100;
constexpr double idle_rank_bytes = 250;  // of a replay on loggp
constexpr double loggp_link_bytes = 16;
constexpr double loggp_pending_bytes = 130;  // for a message and its receive
constexpr double recorder_bytes = 16e3;
constexpr double traced_message_bytes = 4;  // its calls' times, held twice while they merge
constexpr double smpi_rank_bytes = 22e3;
constexpr double smpi_link_bytes = 1200;
constexpr double smpi_peer_bytes = 400;  // SMPI counts the messages between each pair of ranks

double messages_of(const RunConfig& config) {
  const Workload& workload = *config.workload;
  const Appetite appetite = workload.appetite();
  const bool offloaded =
      config.platform.collective_network && workload.collectives().is_default(CollectiveKind::allreduce);
  const double allreduce_rounds =
      offloaded ? 0 : workload.collectives().selected(CollectiveKind::allreduce).messages(workload.ranks());
  const double per_step = appetite.messages_per_step + appetite.allreduces_per_step * allreduce_rounds;
  const auto regions = static_cast<double>(workload.regions().size());
  // With flushes the workload runs twice, and each flush also reduces the ranks' totals.
  return workload.ranks() * (config.flushes() > 1
                                 ? 2 * per_step * workload.steps() + config.flushes() * (regions + 1)
                                 : per_step * workload.steps() + regions);
}

/// A platform of fixed size may have far more than its ranks need.
double links_of(const RunConfig& config) {
  return config.platform.topology((config.workload->ranks() - 1) / config.platform.node.ranks + 1)
      ->link_ids();
}

double memory_of(const RunConfig& config, const Plan& plan) {
  const Workload& workload = *config.workload;
  const Appetite appetite = workload.appetite();
  const double ranks = workload.ranks();
  const double links = links_of(config);
  const double loads =
      sizeof(double) * ranks * workload.steps() * static_cast<double>(workload.regions().size());
  const double traced = config.trace ? recorder_bytes + traced_message_bytes * plan.messages / ranks : 0;
  // The codec's ranks gather a copy of the loads, and the paper's scheme transforms a third.
  const double data =
      loads * (config.codec.scheme == Scheme::ezw ? 3 : 2) + ranks * (appetite.state_bytes + traced);
  const double flood =
      workload.collectives().selected(CollectiveKind::alltoall).floods ? appetite.messages_per_step : 0;
  if (plan.engine == Engine::loggp) {
    return program_bytes + data + ranks * (loggp_rank_bytes + flood * loggp_pending_bytes) +
           (plan.network.contention ? links * loggp_link_bytes : 0);
  }
  if (plan.engine == Engine::smpi) {
    const double eager_bytes =
        std::min(appetite.message_bytes, static_cast<double>(config.platform.mpi.eager_limit));
    const double buffered =
        plan.eager_sends ? eager_bytes * std::max(flood, std::min(appetite.messages_per_step, 10.0)) : 0;
    return program_bytes + data + links * smpi_link_bytes +
           ranks * (smpi_rank_bytes + buffered + smpi_peer_bytes * appetite.messages_per_step);
  }
  return program_bytes + data;
}

}  // namespace

Plan plan_run(const RunConfig& config, std::optional<Engine> launched_under) {
  const double messages = messages_of(config);
  const auto choose = [&](const EngineRequest& request) {
    return choose_engine(request, config.workload->ranks(), messages, links_of(config), launched_under);
  };
  Plan plan{choose(config.engine), messages};
  if (const auto beyond = beyond_smpi(config.platform, plan.eager_sends);
      beyond && plan.engine == Engine::smpi) {
    if (launched_under || config.engine.engine || config.engine.eager_sends == false) {
      throw InputError("{}", *beyond);
    }
    plan = {choose({Engine::loggp, config.engine.network}), messages};
  }
  plan.memory_bytes = memory_of(config, plan);
  return plan;
}

void check_memory(const Plan& plan) {
  if (const double available = available_memory_bytes(); plan.memory_bytes > available) {
    throw InputError(
        "ranks: this run needs about {} of memory on the engine {}, and {} is available; use fewer "
        "ranks or steps{}",
        as_size(plan.memory_bytes), name_of(plan.engine), as_size(available),
        plan.engine == Engine::smpi ? ", or loggp" : "");
  }
}

void check_replay_memory(Engine engine, int ranks, double rank_bytes) {
  const double engine_bytes = engine == Engine::smpi ? smpi_rank_bytes : idle_rank_bytes;
  require_memory(ranks * (rank_bytes + engine_bytes),
                 fmt::format("replaying {} ranks on {}", format_count(static_cast<std::uint64_t>(ranks)),
                             name_of(engine)));
}

}  // namespace wavescale
