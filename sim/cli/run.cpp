#include <nlohmann/json.hpp>
#include <unistd.h>

#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/isolated.hpp>
#include <wavescale/cli/run_arguments.hpp>
#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/study/simulate.hpp>

namespace wavescale::cli {
namespace {

struct Arguments : RunArguments {
  bool dry_run = false;
};

void print_plan(const RunConfig& config, const Plan& plan, const Machine& machine, bool json) {
  const double available = available_memory_bytes();
  if (json) {
    fmt::print("{}",
               to_text({{"engine", name_of(plan.engine)},
                        {"ranks", machine.ranks()},
                        {"steps", config.workload->steps()},
                        {"shape", machine.topology().shape()},
                        {"eager_sends", plan.eager_sends},
                        {"estimate", {{"messages", plan.messages}, {"memory_bytes", plan.memory_bytes}}},
                        {"available_memory_bytes", available},
                        {"config", *config.resolved}}));
    return;
  }
  fmt::print("{} ranks for {} steps on {} ({}), engine {}{}\n",
             format_count(static_cast<std::uint64_t>(machine.ranks())), config.workload->steps(),
             config.platform.name, machine.topology().shape(), name_of(plan.engine),
             plan.eager_sends ? "" : " without eager sends");
  fmt::print("about {} messages, and {} of memory; {} is available\n",
             format_count(static_cast<std::uint64_t>(plan.messages)),
             format_quantity(plan.memory_bytes, Dimension::size),
             format_quantity(available, Dimension::size));
}

Exit run_here(const Arguments& arguments, pid_t owner) {
  const RunConfig config = load_run_config(arguments.config, arguments.changes, {read_simgrid_xml});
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
  const RunFolder folder(arguments.out, owner);
  return arguments.report(simulate_run(config, plan, machine, folder), config);
}

Exit run(const Arguments& arguments) {
  if (arguments.out.empty() && !arguments.dry_run) {
    throw InputError("--out is required");
  }
  const pid_t owner = getpid();
  try {
    return isolated([&] { return run_here(arguments, owner); });
  } catch (const Error&) {
    std::filesystem::remove_all(RunFolder::staging_of(arguments.out, owner));  // a killed child could not
    throw;
  }
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<Arguments>();
  std::vector<Option> options = arguments->options(/*out_required=*/false);
  options.push_back(
      {"--dry-run", &arguments->dry_run, "Check the config and estimate the memory, without running"});
  return {.name = "run",
          .summary =
              "Simulate a workload on a machine, compress its load in parallel, and measure cost and error",
          .example = "wavescale run configs/runs/amr-bgl.json --out out/amr --set ranks=65536",
          .options = options,
          .run = [arguments] { return run(*arguments); }};
}

}  // namespace wavescale::cli
