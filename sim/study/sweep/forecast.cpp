#include <algorithm>
#include <set>

#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/platform/machine.hpp>
#include <wavescale/study/child_process.hpp>
#include <wavescale/study/result.hpp>
#include <wavescale/sweep/digest.hpp>
#include <wavescale/sweep/forecast.hpp>
#include <wavescale/sweep/table.hpp>

namespace wavescale {
namespace {

// Seconds, from the runs that docs/engines.md lists. A sweep scales them by what its own cases take.
constexpr double start_s = 0.02;
constexpr double loggp_message_s = 5e-7;
constexpr double smpi_message_s = 6e-5;
constexpr double sample_s = 2e-7;

Json check_case(const Sweep& sweep, const Case& one) {
  const RunConfig config = read_run_config(sweep.config_of(one), sweep.base_folder, {read_simgrid_xml});
  const Workload& workload = *config.workload;
  const Plan plan = plan_run(config);
  if (plan.memory_bytes <= available_memory_bytes()) {
    const Machine checks_placement(config.platform, workload.ranks(), config.placement);
  }
  const double samples = static_cast<double>(workload.regions().size()) * workload.ranks() * workload.steps();
  Json result = blank_result(config);
  result.update({{"engine", ""}, {"network", network_json(plan)}, {"config", *config.resolved}});
  result["machine"] = {{"name", ""}, {"shape", ""}, {"nodes", 0}};
  result["simulated"]["phases"]["overlap"] = 0;
  return {{"engine", name_of(plan.engine)},
          {"memory_bytes", plan.memory_bytes},
          {"seconds", start_s + samples * sample_s +
                          plan.messages * (plan.engine == Engine::smpi ? smpi_message_s : loggp_message_s)},
          {"inputs",
           digest_of({*config.platform.resolved, digest_of_files(*config.resolved, sweep.base_folder)})},
          {"row", row_of(result)}};
}

/// In a process of its own, since SimGrid can load only one platform file.
Json check_apart(const Sweep& sweep, const Case& one) {
  try {
    return Json::parse(ask_child([&] { return to_text(check_case(sweep, one)); }));
  } catch (const Error& error) {
    throw InputError("in the case {}: {}", one.description, error.what());
  }
}

}  // namespace

Forecasts forecast_cases(const Sweep& sweep) {
  Forecasts forecasts;
  std::set<std::string> columns{"id", "status", "message", "rerun", "notes", "schema"};
  for (const Case& one : sweep.cases) {
    const Json found = check_apart(sweep, one);
    forecasts.cases.push_back({found["engine"], found["memory_bytes"], found["seconds"], found["inputs"]});
    for (const auto& cell : found["row"].items()) {
      columns.insert(cell.key());
    }
  }
  for (const std::string& label : sweep.labels) {
    if (columns.contains(label)) {
      throw InputError("vary.{}: the table has this column already; call the variants something else", label);
    }
  }
  columns.insert(sweep.keys.begin(), sweep.keys.end());
  forecasts.columns.assign(columns.begin(), columns.end());
  return forecasts;
}

}  // namespace wavescale
