#include <wavescale/cli/network.hpp>
#include <wavescale/cli/or_null.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/study/efficiency.hpp>
#include <wavescale/study/simulate.hpp>
#include <wavescale/study/traffic.hpp>

namespace wavescale::cli {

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

Simulated Network::run(int ranks, double messages, double rank_bytes,
                       const std::function<std::vector<Exchange>()>& traffic, const RankProgram& program) {
  check_replay_memory(Engine::loggp, ranks, rank_bytes);
  if (!platform_) {
    return simulate_loggops(loggops_, ranks, program);
  }
  const Machine machine = arguments_.place(*platform_, ranks, traffic);
  choice_ = choose_engine(request_, ranks, messages, machine.topology().link_ids());
  check_replay_memory(choice_.engine, ranks, rank_bytes);
  if (ranks > 1 && is_on_one_node(machine)) {
    print_notes({one_node_note});
  }
  return simulate(machine, choice_, program);
}

Simulated Network::run(const goal::Schedule& schedule, const RankProgram& program) {
  return run(
      static_cast<int>(schedule.ranks.size()), static_cast<double>(schedule.messages), 0,
      [&] { return traffic_of(schedule); }, program);
}

Simulated Network::run(const replay::Replay& replay, const RankProgram& program) {
  try {
    return run(
        replay.trace().ranks(), replay.messages(), replay.rank_bytes(),
        [&] { return traffic_of(replay.trace()); }, program);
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

}  // namespace wavescale::cli
