#include <nlohmann/json.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/cli/or_null.hpp>
#include <wavescale/cli/replay_arguments.hpp>
#include <wavescale/workloads/workload.hpp>

namespace wavescale::cli {
namespace {

/// By its name, or else by its first word.
bool is_goal(const std::filesystem::path& file) {
  return lower_case(file.extension().string()) == ".goal" ||
         (!std::filesystem::is_directory(file) &&
          lower_case(read_start(file, 1024)).find("num_ranks ") != std::string::npos);
}

}  // namespace

std::vector<Option> ReplayArguments::options() {
  return {
      {"--platform", &platform, platform_help},
      {"--loggp", &loggp, "A network without links: any of L=2500ns,o=1500ns,g=1000ns,G=6ns,O=0ns,S=65535"},
      {"--engine", &engine, "auto (the default), smpi or loggp"},
      {"--no-contention", &no_contention, "Messages do not queue for links"},
      {"--routing", &routing, "deterministic (the default) or adaptive"},
      placement_option(true),
      {"--algorithms", &algorithms,
       "For collectives: tree, or simgrid, which is the default for SimGrid's text"},
      {"--collectives", &collectives,
       "Another algorithm for one of them, as in alltoall=bruck; may be repeated"},
      {"--compute-scale", &compute_scale, "Multiplies all computing"},
      {"--core-speed", &core_speed, "Turns flops into time; by default the platform's, or else 1GF"},
      {"--derived-type-bytes", &derived_type_bytes,
       "The size of the datatypes that SimGrid's text writes as -1"}};
}

replay::Settings ReplayArguments::settings(double usual_core_speed) const {
  const Options given({{"algorithms", or_null(algorithms)},
                       {"compute_scale", or_null(compute_scale)},
                       {"core_speed", or_null(core_speed)},
                       {"derived_type_bytes", or_null(derived_type_bytes)}},
                      "", "");
  Json names = Json::object();
  for (const std::string& choice : collectives) {
    const auto sides = split(choice, '=');
    names[std::string(sides.front())] = sides.back();
  }
  const Options chosen(names, "--collectives", "");
  selected_ = read_collectives(chosen);
  chosen.check_all_read();
  replay::Settings settings = replay::read_settings(
      given, given.quantity("core_speed", Dimension::speed, {.min = 1}, usual_core_speed));
  settings.collectives = &selected_;
  return settings;
}

std::optional<goal::Schedule> ReplayArguments::read_if_goal(const std::filesystem::path& file) const {
  if (!is_goal(file)) {
    return std::nullopt;
  }
  if (algorithms || !collectives.empty() || compute_scale || core_speed || derived_type_bytes) {
    throw InputError(
        "a GOAL schedule is replayed as it stands: it has no collectives, flops or datatypes, and its times "
        "are not scaled");
  }
  return goal::parse(read_text(file), file.string());
}

}  // namespace wavescale::cli
