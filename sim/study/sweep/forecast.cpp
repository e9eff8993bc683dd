#include <algorithm>

#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/platform/machine.hpp>
#include <wavescale/study/child_process.hpp>
#include <wavescale/study/result.hpp>
#include <wavescale/sweep/digest.hpp>
#include <wavescale/sweep/forecast.hpp>
#include <wavescale/sweep/table.hpp>

namespace wavescale {
namespace {

// Seconds, from the runs that docs/benchmarks.md lists. A sweep scales them by what its own cases take.
constexpr double start_s = 0.02;
constexpr double loggp_message_s = 5e-7;
constexpr double smpi_message_s = 6e-5;
constexpr double sample_s = 2e-7;

double seconds_of(const Workload& workload, const Plan& plan) {
  const double samples = static_cast<double>(workload.regions().size()) * workload.ranks() * workload.steps();
  return start_s + samples * sample_s +
         plan.messages * (plan.engine == Engine::smpi ? smpi_message_s : loggp_message_s);
}

}  // namespace

Json Forecaster::examine(const Sweep& sweep, const Case& one) const {
  const RunConfig config = read_run_config(sweep.config_of(one), sweep.base_folder, {read_simgrid_xml});
  const Plan plan = plan_run(config);
  if (plan.memory_bytes <= available_memory_bytes()) {
    const Machine checks_placement(config.platform, config.workload->ranks(), config.placement);
  }
  const std::vector<std::string> files = files_named_in(*config.resolved, sweep.base_folder);
  const std::string digest =
      digests_.contains(files) ? digests_.at(files) : digest_of_files(files, sweep.base_folder);
  return {{"engine", name_of(plan.engine)},
          {"memory_bytes", plan.memory_bytes},
          {"seconds", seconds_of(*config.workload, plan)},
          {"files", files},
          {"digest", digest},
          {"inputs", digest_of({*config.platform.resolved, digest})},
          {"row", row_of(blank_result(config, plan))}};
}

Forecast Forecaster::check(const Sweep& sweep, const Case& one) try {
  // In a process of its own, since SimGrid can load only one platform file.
  const Json found = ask_child([&] { return examine(sweep, one); });
  digests_.emplace(found["files"].get<std::vector<std::string>>(), found["digest"].get<std::string>());
  for (const auto& cell : found["row"].items()) {
    columns_.insert(cell.key());
  }
  return {found["engine"], found["memory_bytes"], found["seconds"], found["inputs"]};
} catch (const Error& error) {
  throw InputError("in the case {}: {}", one.description, error.what());
}

Forecasts Forecaster::of(const Sweep& sweep) {
  Forecasts forecasts;
  for (const Case& one : sweep.cases) {
    if (!by_id_.contains(one.id)) {
      by_id_.emplace(one.id, check(sweep, one));
    }
    forecasts.cases.push_back(by_id_.at(one.id));
  }
  for (const std::string& label : sweep.labels) {
    if (columns_.contains(label)) {
      throw InputError("vary.{}: the table has this column already; call the variants something else", label);
    }
  }
  std::set<std::string> columns = columns_;
  columns.insert(sweep.keys.begin(), sweep.keys.end());
  forecasts.columns.assign(columns.begin(), columns.end());
  return forecasts;
}

}  // namespace wavescale
