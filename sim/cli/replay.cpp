#include <nlohmann/json.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/isolated.hpp>
#include <wavescale/cli/machine_arguments.hpp>
#include <wavescale/engine/loggp/loggops.hpp>
#include <wavescale/study/simulate.hpp>
#include <wavescale/workloads/goal/schedule.hpp>

namespace wavescale::cli {
namespace {

constexpr std::size_t most_listed_ranks = 4096;

struct Arguments : MachineArguments {
  std::string trace;
  std::optional<std::string> loggp;
  std::optional<std::string> engine;
  std::optional<std::string> routing;
  bool no_contention = false;
  bool json = false;

  EngineRequest request() const {
    return read_engine_request(Options({{"engine", engine.value_or("auto")},
                                        {"contention", !no_contention},
                                        {"routing", routing.value_or("deterministic")}},
                                       "", ""));
  }
};

Simulated on_loggops(const Arguments& arguments, const goal::Schedule& schedule, const RankProgram& program) {
  if (arguments.request().engine.value_or(Engine::loggp) != Engine::loggp || arguments.routing ||
      arguments.placement) {
    throw InputError(
        "--loggp is a network without links, on the engine loggp; --engine, --routing and --placement "
        "need --platform");
  }
  return simulate_loggops(parse_loggops(*arguments.loggp), static_cast<int>(schedule.ranks.size()), program);
}

void print_summary(const Json& result, const Simulated& simulated) {
  const auto last = std::ranges::max_element(simulated.finish_s);
  fmt::print("{} ranks and {} messages, engine {}\n", format_count(simulated.finish_s.size()),
             format_count(simulated.messages), result["engine"].get<std::string>());
  fmt::print("makespan {:.9g} s; rank {} is the last to finish, and the first does at {:.9g} s\n", *last,
             last - simulated.finish_s.begin(), std::ranges::min(simulated.finish_s));
}

Exit replay(const Arguments& arguments) {
  if (arguments.platform.empty() == !arguments.loggp) {
    throw InputError("give either --platform or --loggp");
  }
  const goal::Schedule schedule = goal::parse(read_text(arguments.trace), arguments.trace);
  const RankProgram program = [&](Comm& comm) { return goal::execute(comm, schedule); };
  Json result{{"engine", name_of(Engine::loggp)}};
  Simulated simulated;
  if (arguments.loggp) {
    simulated = on_loggops(arguments, schedule, program);
  } else {
    const Machine machine = arguments.place(arguments.read(), std::ssize(schedule.ranks));
    const EngineChoice choice =
        choose_engine(arguments.request(), machine.ranks(), static_cast<double>(schedule.messages),
                      machine.topology().link_ids());
    simulated = simulate(machine, choice, program);
    result = {{"engine", name_of(choice.engine)}, {"network", network_json(choice)}};
  }
  result.update({{"ranks", schedule.ranks.size()},
                 {"messages", simulated.messages},
                 {"makespan_s", std::ranges::max(simulated.finish_s)}});
  if (schedule.ranks.size() <= most_listed_ranks) {
    result["finish_s"] = simulated.finish_s;
  }
  if (arguments.json) {
    fmt::print("{}", to_text(result));
  } else {
    print_summary(result, simulated);
  }
  if (simulated.messages < schedule.messages) {
    fmt::print(stderr, "note: {} of the messages were never received\n",
               schedule.messages - simulated.messages);
  }
  return Exit::done;
}

}  // namespace

Command replay_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "replay",
          .summary = "Replay a GOAL schedule on a platform, or on a LogGOPS network",
          .example = "wavescale replay ring.goal --loggp L=2500ns,o=1500ns,g=1000ns,G=6ns,O=0ns,S=65535",
          .options = {{"TRACE", &arguments->trace, "The schedule: .goal"},
                      {"--platform", &arguments->platform, platform_help},
                      {"--loggp", &arguments->loggp,
                       "Any of L, o, g, G, O and S; the others are as in the example"},
                      {"--engine", &arguments->engine, "auto (the default), smpi or loggp"},
                      {"--no-contention", &arguments->no_contention, "Messages do not queue for links"},
                      {"--routing", &arguments->routing, "deterministic (the default) or adaptive"},
                      arguments->placement_option(),
                      {"--json", &arguments->json, "Print only JSON"}},
          .run = [arguments] { return isolated([&] { return replay(*arguments); }); }};
}

}  // namespace wavescale::cli
