#include <nlohmann/json.hpp>

#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/isolated.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/cli/run_arguments.hpp>
#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/study/simulate.hpp>
#include <wavescale/study/wording.hpp>

namespace wavescale::cli {
namespace {

void print_plan(const RunConfig& config, const Plan& plan, const Machine& machine, bool json) {
  const double available = available_memory_bytes();
  if (json) {
    print_json({{"engine", name_of(plan.engine)},
                {"ranks", machine.ranks()},
                {"steps", config.workload->steps()},
                {"shape", machine.topology().shape()},
                {"eager_sends", plan.eager_sends},
                {"estimate", {{"messages", plan.messages}, {"memory_bytes", plan.memory_bytes}}},
                {"available_memory_bytes", available},
                {"config", *config.resolved}});
    return;
  }
  fmt::print("{} ranks for {} steps on {} ({}), engine {}{}\n",
             format_count(static_cast<std::uint64_t>(machine.ranks())), config.workload->steps(),
             config.platform.name, machine.topology().shape(), name_of(plan.engine),
             plan.eager_sends ? "" : " without eager sends");
  fmt::print("about {} messages, and {} of memory; {} is available\n",
             format_count(static_cast<std::uint64_t>(plan.messages)), as_size(plan.memory_bytes),
             as_size(available));
}

Exit run(const RunArguments& arguments) {
  const RunConfig config = arguments.load({read_simgrid_xml});
  const Plan plan = plan_run(config);
  if (!arguments.dry_run) {
    check_memory(plan);
  }
  const Machine machine(config.platform, config.workload->ranks(), config.placement);
  if (arguments.dry_run) {
    print_plan(config, plan, machine, arguments.json);
    check_memory(plan);
    return Exit::done;
  }
  const StagedFolder staged(arguments.out);
  return arguments.finish(staged, simulate_run(config, plan, machine, staged.path()), config);
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  return {.name = "run",
          .summary =
              "Simulate a workload on a machine, compress its load in parallel, and measure cost and error",
          .example = "wavescale run amr-bgl --out out/amr --set ranks=1024",
          .options = arguments->run_options(/*offers_dry_run=*/true),
          .run = [arguments] { return isolated([&] { return run(*arguments); }, {arguments->out}); }};
}

}  // namespace wavescale::cli
