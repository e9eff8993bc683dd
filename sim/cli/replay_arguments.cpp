#include <nlohmann/json.hpp>

#include <wavescale/base/text.hpp>
#include <wavescale/cli/replay_arguments.hpp>
#include <wavescale/study/efficiency.hpp>
#include <wavescale/study/simulate.hpp>
#include <wavescale/study/traffic.hpp>

namespace wavescale::cli {
namespace {

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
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

Network::Network(const ReplayArguments& arguments)
    : arguments_(arguments),
      request_(read_engine_request(Options({{"engine", or_null(arguments.engine)},
                                            {"contention", !arguments.no_contention},
                                            {"routing", or_null(arguments.routing)}},
                                           "", ""))) {
  if (arguments.platform.empty() == !arguments.loggp) {
    throw InputError("give either --platform or --loggp");
  }
  if (!arguments.loggp) {
    platform_ = arguments.read();
    return;
  }
  if (request_.engine.value_or(Engine::loggp) != Engine::loggp || arguments.routing || arguments.placement) {
    throw InputError(
        "--loggp is a network without links, on the engine loggp; --engine, --routing and --placement "
        "need --platform");
  }
  loggops_ = parse_loggops(*arguments.loggp);
}

replay::Settings Network::settings() const {
  return platform_ ? arguments_.settings(platform_->node.core_speed) : arguments_.settings();
}

Simulated Network::run(int ranks, double messages, const std::function<std::vector<Exchange>()>& traffic,
                       const RankProgram& program) {
  if (!platform_) {
    return simulate_loggops(loggops_, ranks, program);
  }
  const Machine machine = arguments_.place(*platform_, ranks, traffic);
  choice_ = choose_engine(request_, ranks, messages, machine.topology().link_ids());
  return simulate(machine, choice_, program);
}

Simulated Network::run(const replay::Replay& replay, const RankProgram& program) {
  try {
    return run(
        replay.trace().ranks(), replay.messages(), [&] { return traffic_of(replay.trace()); }, program);
  } catch (const Deadlock&) {
    throw Deadlock("{}", replay.explain_deadlock());
  }
}

double Network::ideal_s(std::span<const double> useful_s, const RankProgram& program) const {
  const std::uint64_t eager_limit = platform_ ? platform_->mpi.eager_limit : loggops_.eager_limit;
  return std::ranges::max(useful_s) > 0
             ? time_on_ideal_network(eager_limit, static_cast<int>(useful_s.size()), program)
             : 0;
}

Json Network::describe() const {
  Json json{{"engine", name_of(choice_.engine)}};
  if (platform_) {
    json["network"] = network_json(choice_);
  }
  return json;
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    fmt::print(stderr, "note: {}\n", note);
  }
}

}  // namespace wavescale::cli
