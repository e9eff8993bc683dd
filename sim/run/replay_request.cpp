#include <nlohmann/json.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/run/replay_request.hpp>
#include <wavescale/run/simulation.hpp>
#include <wavescale/trace_formats/source.hpp>
#include <wavescale/workloads/goal/schedule.hpp>

namespace wavescale::run {
namespace {

replay::Settings read_settings(const Options& options, const platform::Platform& platform,
                               const std::filesystem::path& trace) {
  const Options workload = options.object("workload");
  replay::Settings settings = replay::read_settings(
      workload, workload.quantity("core_speed", Dimension::speed, {.min = 1}, platform.node.core_speed),
      platform.mpi.library);
  settings.target_core_speed =
      options.has("platform") || workload.has("core_speed") ? settings.core_speed : 0;
  replay::adopt_library(workload, trace, settings);
  return settings;
}

void read_network(const Options& options, std::uint64_t seed, Request& request) {
  if (options.has("platform") == options.has("loggp")) {
    throw InputError("give either --platform or --loggp");
  }
  if (options.has("platform")) {
    request.platform = platform::read_platform(options.raw("platform", Json()), "", with_simgrid.read_xml);
    request.engine = read_engine_request(options, request.platform);
    request.placement = platform::read_placement(options, seed);
    return;
  }
  request.engine = read_engine_request(options, {});
  if (request.engine.engine.value_or(EngineKind::loggp) != EngineKind::loggp || options.has("routing") ||
      options.has("placement") || options.has("eager_sends")) {
    throw InputError(
        "--loggp is a network without links, on the engine loggp; --engine, --routing and --placement need "
        "--platform");
  }
  request.loggops = engine::parse_loggops(options.text("loggp"));
  request.platform.mpi.eager_limit = request.loggops->eager_limit;
}

void check_core_speed(const Json& config, const replay::Replay* replay) {
  if (replay == nullptr || replay->trace().header.origin == trace::Origin::text ||
      replay->follows_core_speed()) {
    return;
  }
  if (config.contains("/workload/recorded_core_speed"_json_pointer)) {
    throw InputError("recorded_core_speed: --loggp has no cores; give --core-speed too");
  }
  if (config.contains("/workload/core_speed"_json_pointer)) {
    throw InputError(
        "core_speed: the trace does not say how quick its own cores were; give that too, with "
        "--recorded-core-speed");
  }
}

/// The workload is made last, since reading a trace may take long.
Request read_with(const Json& config, const std::filesystem::path& file,
                  const std::function<std::unique_ptr<Workload>(const replay::Settings&)>& make) {
  const Options options(config, "", "");
  const auto seed = static_cast<std::uint64_t>(options.integer("seed", {0, 0x1p53}, 1));
  Request request{.os_noise = read_os_noise(options, seed)};
  read_network(options, seed, request);
  const replay::Settings settings = read_settings(options, request.platform, file);
  const auto collectives = std::make_shared<Collectives>(read_collectives(options.object("collectives")));
  options.check_all_read();
  request.workload = make(settings);
  check_core_speed(config, request.workload->as_replay());
  request.workload->use(collectives);
  place(request);
  request.resolved = document_of(options.resolved());
  return request;
}

}  // namespace

Request read_replay_request(const Json& config, const std::filesystem::path& file) {
  return read_with(config, file, [&](const replay::Settings& settings) {
    if (!goal::is_schedule(file)) {
      return replay::as_workload(trace_formats::read_any_trace(file), 1, settings);
    }
    if (config.contains("workload") || config.contains("collectives") || config.contains("os_noise")) {
      throw InputError(
          "a GOAL schedule is replayed as it stands: it has no collectives, flops or datatypes, and its "
          "times are not scaled");
    }
    goal::Schedule schedule = goal::parse(read_text(file), file.string());
    schedule.sorts_as_loggopsim = config.contains("loggp");
    return goal::as_workload(std::move(schedule));
  });
}

Request read_replay_request(const Json& config, trace::Trace trace) {
  return read_with(config, {}, [&](const replay::Settings& settings) {
    return replay::as_workload(std::move(trace), 1, settings);
  });
}

replay::Settings read_export_settings(const Json& config, Collectives& collectives) {
  const Options options(config, "", "");
  replay::Settings settings = read_settings(options, {}, {});
  collectives = read_collectives(options.object("collectives"));
  settings.collectives = &collectives;
  settings.target_core_speed = settings.recorded_core_speed > 0 ? settings.target_core_speed : 0;
  options.check_all_read();
  return settings;
}

}  // namespace wavescale::run
