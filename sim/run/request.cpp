#include <nlohmann/json.hpp>

#include <wavescale/platform/machine.hpp>
#include <wavescale/run/request.hpp>
#include <wavescale/run/result.hpp>
#include <wavescale/workloads/goal/schedule.hpp>
#include <wavescale/workloads/replay/replay.hpp>

namespace wavescale::run {
namespace {

constexpr int config_version = 1;
constexpr double usual_nrmse = 1e-3;
constexpr Limits exact_in_json{0, 0x1p53};

std::optional<int> optional_count(const Options& options, std::string_view key, Limits limits) {
  return options.has(key) ? std::optional(options.count(key, limits)) : std::nullopt;
}

Settings read_codec(const Options& options) {
  const auto number = [&](std::string_view key) {
    return options.has(key) ? std::optional(options.number(key, {})) : std::nullopt;
  };
  const auto text = [&](std::string_view key) {
    return options.has(key) ? std::optional(options.text(key)) : std::nullopt;
  };
  SettingsRequest request{.nrmse = number("nrmse"),
                          .max_error = number("max_error"),
                          .abs_error = number("abs_error"),
                          .rel_error = number("rel_error"),
                          .lossless = options.has("lossless") && options.flag("lossless", false),
                          .scheme = options.text("scheme", "default"),
                          .preset = text("preset"),
                          .passes = optional_count(options, "passes", {-1e9, 1e9}),
                          .rows_per_process = optional_count(options, "rows_per_process", {-1e9, 1e9}),
                          .step_summary = options.flag("step_summary", false)};
  options.check_all_read();
  if (!request.has_bound()) {
    request.nrmse = options.number("nrmse", {}, usual_nrmse);
  }
  return validate_settings(request, Spelling::config);
}

std::optional<trace::RecorderSettings> read_trace_settings(const Options& options, double core_speed) {
  if (options.is_object("trace")) {
    return {{options.object("trace").number("time_error", {0, 0.5}, 0), core_speed}};
  }
  return options.flag("trace", false) ? std::optional(trace::RecorderSettings{.core_speed = core_speed})
                                      : std::nullopt;
}

void refuse_other_commands(const Json& config) {
  const auto has = [&](const char* path) {
    const Json::json_pointer section(path);
    return config.contains(section) && !config[section].is_null();
  };
  if (has("/tune") || has("/base/tune")) {
    throw InputError("tune: a config with this section is for `wavescale tune`");
  }
  if (has("/vary")) {
    throw InputError("vary: a config with this section is for `wavescale sweep`");
  }
}

void weigh_placement(Request& request) {
  // An empty message costs something too.
  constexpr double header_bytes = 64;
  if (request.placement.kind != platform::Placement::Kind::graph) {
    return;
  }
  std::vector<platform::Exchange>& traffic = request.placement.traffic;
  if (const replay::Replay* const replay = request.workload->as_replay()) {
    for (const auto& [from, to, sent] : trace::communication_matrix(replay->trace())) {
      traffic.push_back({from, to, sent.bytes + header_bytes * static_cast<double>(sent.count)});
    }
  } else if (const goal::Schedule* const schedule = request.workload->as_schedule()) {
    for (int rank = 0; const std::vector<goal::Operation>& operations : schedule->ranks) {
      for (const goal::Operation& operation : operations) {
        if (operation.kind == Action::Kind::send) {
          traffic.push_back(
              {rank, operation.peer, static_cast<double>(operation.amount + platform::envelope_bytes)});
        }
      }
      ++rank;
    }
  } else {
    throw InputError(
        R"(placement: graph follows a trace's messages; run with "trace": true, and replay that)");
  }
}

}  // namespace

EngineRequest read_engine_request(const Options& options, const platform::Platform& platform) {
  EngineRequest request;
  const std::vector<std::string> routings(engine::routing_names.begin(), engine::routing_names.end());
  const std::vector<std::string> engines{"auto", "smpi", "loggp", "mpi"};
  if (const std::size_t choice = options.choice("engine", engines, "auto"); choice > 0) {
    request.engine = static_cast<EngineKind>(choice - 1);
  }
  request.network.contention = options.flag("contention", true);
  const bool adapts = platform.adaptive && request.network.contention && request.engine != EngineKind::smpi;
  request.network.routing = static_cast<engine::Routing>(
      options.choice("routing", routings, adapts ? "adaptive" : "deterministic"));
  if (options.has("eager_sends")) {
    request.eager_sends = options.flag("eager_sends", true);
  }
  if (request.network.routing == engine::Routing::adaptive && !request.network.contention) {
    options.refuse("routing", "without contention there is nothing to adapt to");
  }
  return request;
}

void place(Request& request) {
  weigh_placement(request);
  if (!request.platform.hosts.empty()) {
    request.slowdowns =
        platform::Machine(request.platform, request.workload->ranks(), request.placement).slowdowns();
  }
}

Request read_request(const Json& config, const std::filesystem::path& folder, const Context& context) {
  const Options options(config, "", folder);
  refuse_other_commands(config);
  Request run;
  options.count("version", {1, config_version}, config_version);
  const Json& platform = options.raw("platform", "bgl");
  run.platform = context.known_platform ? context.known_platform(platform)
                                        : platform::read_platform(platform, folder, context.read_xml);
  run.engine = read_engine_request(options, run.platform);
  const Scale scale{.ranks = optional_count(options, "ranks", {1, platform::max_ranks}),
                    .steps = optional_count(options, "steps", {1, max_steps}),
                    .seed = static_cast<std::uint64_t>(options.integer("seed", exact_in_json, 1)),
                    .core_speed = run.platform.node.core_speed,
                    .launched_ranks = context.launched_ranks,
                    .library = run.platform.mpi.library};
  run.placement = platform::read_placement(options, scale.seed);
  run.os_noise = read_os_noise(options, scale.seed);
  run.codec = read_codec(options.object("codec"));
  run.flush_every = options.count("flush_every", {0, max_steps}, 0);
  const auto collectives = std::make_shared<Collectives>(read_collectives(options.object("collectives")));
  run.trace = read_trace_settings(options, run.platform.node.core_speed);
  run.keep_exact = options.flag("keep_exact", false);

  // A misspelt key is a likelier cause than whatever it makes the workload miss, so it is looked for first.
  options.raw("efficiencies", Json());
  options.raw("workload", Json());
  options.raw("expect", Json::object());
  options.check_all_read();
  run.workload = make_workload(options.required_object("workload"), scale);
  run.workload->use(collectives);
  options.count("ranks", {1, platform::max_ranks}, run.workload->ranks());
  options.count("steps", {1, max_steps}, run.workload->steps());
  run.efficiencies = options.flag("efficiencies", run.workload->as_replay() != nullptr);
  if (run.workload->as_replay() != nullptr && run.flushes() > 1) {
    options.refuse("flush_every", "a trace has no point between steps at which all ranks could flush");
  }
  if (run.workload->as_schedule() != nullptr &&
      (run.os_noise.duration > 0 || run.trace || !config.value("collectives", Json()).empty())) {
    options.refuse("workload", "a GOAL schedule runs as it stands, without os_noise, collectives or a trace");
  }
  place(run);
  if (!options.object("expect").keys().empty()) {
    check_figures_exist(options.object("expect"), blank_result(run));
  }
  run.expectations = read_expectations(options.object("expect"));
  options.check_all_read();

  if (context.launched_ranks.value_or(run.workload->ranks()) != run.workload->ranks()) {
    options.refuse("ranks",
                   fmt::format("the run has {0} and {1} were launched; launch {0}, or add --set ranks={1}",
                               run.workload->ranks(), *context.launched_ranks));
  }
  run.resolved = document_of(options.resolved());
  return run;
}

}  // namespace wavescale::run
