#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

#include <wavescale/platform/machine.hpp>
#include <wavescale/study/result.hpp>

namespace wavescale {
namespace {

constexpr int result_version = 1;

/// A flush counts from when its last rank enters it, since the wait for that rank is the application's.
PhaseEnds phase_durations(const RunTimes& times) {
  PhaseEnds durations{};
  for (const FlushTimes& flush : times.flushes) {
    double previous = flush.entered;
    for (std::size_t phase = 0; phase < durations.size(); ++phase) {
      durations[phase] += flush.phase_ends[phase] - previous;
      previous = flush.phase_ends[phase];
    }
  }
  return durations;
}

Json times_json(const RunTimes& times) {
  const auto [app_s, raw_dump_s, raw_shared_s] = times.stages;
  const PhaseEnds durations = phase_durations(times);
  const double compress_s =
      times.flushes.back().phase_ends.back() - (times.flushed_while_running ? app_s : 0);
  Json phases;
  for (std::size_t phase = 0; phase < phase_names.size(); ++phase) {
    phases[std::string(phase_names[phase])] = durations[phase];
  }
  if (times.flushed_while_running) {
    phases["overlap"] = compress_s - std::reduce(durations.begin(), durations.end());
  }
  return {{"app_s", app_s},
          {"compress_s", compress_s},
          {"raw_dump_s", raw_dump_s},
          {"raw_shared_s", raw_shared_s},
          {"overhead", app_s > 0 ? Json(compress_s / app_s) : Json()},
          {"flushes", times.flushes.size()},
          {"phases", phases}};
}

void add_figures(const Measurements& measured, Json& result) {
  ErrorFigures worst;
  Json regions = Json::array();
  for (const auto& [stored, error, diagnosis] : measured.regions) {
    worst.nrmse = std::max(worst.nrmse, error.nrmse);
    worst.max_error = std::max(worst.max_error, error.max_error);
    worst.abs_error = std::max(worst.abs_error, error.abs_error);
    regions.push_back({{"name", stored.name},
                       {"nrmse", error.nrmse},
                       {"max", error.max_error},
                       {"compressed_bytes", stored.compressed_bytes},
                       {"total", stored.figures.total()},
                       {"time_lost", stored.figures.time_lost()},
                       {"load_balance", stored.figures.load_balance()},
                       {"step_load_balance", stored.figures.step_load_balance()}});
  }
  const std::uint64_t raw_bytes = sizeof(double) * measured.ranks * measured.steps * measured.regions.size();
  result["ranks"] = measured.ranks;
  result["steps"] = measured.steps;
  result["messages"] = measured.messages;
  result["simulated"] = times_json(measured.times);
  result["data"] = {
      {"raw_bytes", raw_bytes},
      {"compressed_bytes", measured.compressed_bytes},
      {"ratio", static_cast<double>(raw_bytes) / static_cast<double>(measured.compressed_bytes)}};
  if (measured.trace_bytes) {
    result["data"]["trace_bytes"] = *measured.trace_bytes;
  }
  if (measured.efficiency) {
    result["efficiency"] = efficiency_json(*measured.efficiency);
  }
  result["error"] = {{"nrmse", worst.nrmse}, {"max", worst.max_error}, {"abs", worst.abs_error}};
  const Diagnosis found = std::ranges::max(measured.regions, {}, [](const RegionResult& region) {
                            return region.stored.figures.time_lost();
                          }).diagnosis;
  result["diagnosis"] = {{"slowest_found", found.slowest_found},
                         {"loss_found", found.loss_found},
                         {"busiest_found", found.busiest_found}};
  result["regions"] = regions;
  result["host"] = {{"wall_s", measured.host.wall_s},
                    {"cpu_s", measured.host.cpu_s},
                    {"peak_rss_bytes", measured.host.peak_rss_bytes}};
}

std::vector<std::string> notes_on(const Provenance& provenance) {
  const RunConfig& config = *provenance.config;
  std::vector<std::string> notes = config.workload->notes();
  notes.insert(notes.end(), provenance.notes.begin(), provenance.notes.end());
  if (provenance.machine == nullptr) {
    return notes;
  }
  const Platform& platform = config.platform;
  if (platform.real_nodes &&
      config.workload->ranks() > std::int64_t{*platform.real_nodes} * platform.node.ranks) {
    notes.push_back(
        fmt::format("the real {} had {} nodes; this one is larger, with the same links and file system",
                    platform.name, format_count(static_cast<std::uint64_t>(*platform.real_nodes))));
  }
  if (!provenance.plan.eager_sends) {
    notes.emplace_back(
        "eager sends are off: each send waits for its receive, and SMPI charges a message no overhead "
        "but that of a non-blocking send");
  }
  if (!provenance.machine->topology().has_graph()) {
    notes.emplace_back(
        "a SimGrid file gives only hosts and links; MPI's overheads and the storage are those in "
        "machine.platform");
  }
  return notes;
}

void add_machine(const RunConfig& config, const Plan& plan, std::string_view shape, int nodes, Json& result) {
  result["network"] = network_json(plan);
  result["machine"] = {{"name", config.platform.name},
                       {"shape", shape},
                       {"nodes", nodes},
                       {"platform", *config.platform.resolved}};
}

Measurements blank_measurements(const RunConfig& config) {
  Measurements blank{.times = {.stages = {.app_s = 1},
                               .flushes = {FlushTimes()},
                               .flushed_while_running = config.flushes() > 1},
                     .compressed_bytes = 1};
  if (config.efficiencies) {
    blank.efficiency = {1, 1, 1, 1};
  }
  if (config.trace) {
    blank.trace_bytes = 1;
  }
  for (const std::string& name : config.workload->regions()) {
    blank.regions.push_back({.stored = {.name = name}});
  }
  return blank;
}

}  // namespace

Json result_json(const Measurements& measured, const Provenance& provenance) {
  const RunConfig& config = *provenance.config;
  Json result{{"schema", result_version}, {"engine", name_of(provenance.plan.engine)}};
  add_figures(measured, result);
  result["host"]["versions"] = {{"wavescale", WAVESCALE_VERSION}, {"compiler", WAVESCALE_COMPILER}};
  result["host"]["versions"][provenance.library.first] = provenance.library.second;
  result["notes"] = notes_on(provenance);
  result["config"] = *config.resolved;
  if (const Machine* machine = provenance.machine) {
    add_machine(config, provenance.plan, machine->topology().shape(), machine->topology().nodes(), result);
  }
  return result;
}

Json blank_figures(const RunConfig& config) {
  Json result;
  add_figures(blank_measurements(config), result);
  return result;
}

Json blank_result(const RunConfig& config, const Plan& plan) {
  Json result = result_json(blank_measurements(config), {&config, plan, nullptr, {"simgrid", ""}});
  add_machine(config, plan, "", 0, result);
  return result;
}

}  // namespace wavescale
