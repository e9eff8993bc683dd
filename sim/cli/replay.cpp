#include <nlohmann/json.hpp>

#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/isolated.hpp>
#include <wavescale/cli/network.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/study/efficiency.hpp>
#include <wavescale/traces/source.hpp>

namespace wavescale::cli {
namespace {

constexpr std::size_t most_listed_ranks = 4096;

struct Arguments : ReplayArguments {
  std::string trace;
  bool json = false;
};

struct Outcome {
  Simulated simulated;
  std::vector<double> useful_s;
  double ideal_s = 0;
  std::int64_t unreceived = 0;
  /// Keys that only some kinds of trace have.
  Json more = Json::object();
};

Outcome replay_goal(const goal::Schedule& schedule, Network& network) {
  const RankProgram program = [&](Comm& comm) { return goal::execute(comm, schedule); };
  Outcome outcome{network.run(schedule, program)};
  for (const std::vector<goal::Operation>& operations : schedule.ranks) {
    double& useful = outcome.useful_s.emplace_back();
    for (const goal::Operation& operation : operations) {
      useful += operation.kind == Action::Kind::compute ? static_cast<double>(operation.amount) * 1e-9 : 0;
    }
  }
  outcome.unreceived = static_cast<std::int64_t>(schedule.messages - outcome.simulated.messages);
  outcome.ideal_s = network.ideal_s(outcome.useful_s, program);
  return outcome;
}

Outcome replay_trace(const Arguments& arguments, Network& network) {
  const trace::Trace trace = traces::read_any_trace(arguments.trace);
  replay::Replay replay(trace, network.settings());
  print_notes(replay.notes());
  const RankProgram program = [&](Comm& comm) { return replay.run(comm); };
  Outcome outcome{network.run(replay, program), replay.useful_s()};
  outcome.unreceived = replay.unreceived();
  outcome.ideal_s = network.ideal_s(outcome.useful_s, program);
  outcome.more = {{"events", replay.summary().events},
                  {"algorithms", replay.settings().algorithms->name},
                  {"notes", replay.notes()}};
  return outcome;
}

void print_summary(const Json& result, const Simulated& simulated) {
  const auto last = std::ranges::max_element(simulated.finish_s);
  fmt::print("{} ranks and {} messages, engine {}{}\n", format_count(simulated.finish_s.size()),
             format_count(simulated.messages), result["engine"].get<std::string>(),
             result.contains("algorithms")
                 ? fmt::format(", {} algorithms for collectives", result["algorithms"].get<std::string>())
                 : "");
  fmt::print("makespan {:.9g} s; rank {} is the last to finish, and the first does at {:.9g} s\n", *last,
             last - simulated.finish_s.begin(), std::ranges::min(simulated.finish_s));
  print_efficiency(result["efficiency"]);
}

Exit replay_file(const Arguments& arguments) {
  Network network(arguments);
  const std::optional<goal::Schedule> schedule = arguments.read_if_goal(arguments.trace);
  const Outcome outcome = schedule ? replay_goal(*schedule, network) : replay_trace(arguments, network);
  const std::vector<double>& finish_s = outcome.simulated.finish_s;
  const double makespan = std::ranges::max(finish_s);
  Json result = network.describe();
  result.update(
      {{"ranks", finish_s.size()},
       {"messages", outcome.simulated.messages},
       {"makespan_s", makespan},
       {"efficiency", efficiency_json(efficiency_of(outcome.useful_s, outcome.ideal_s, makespan))}});
  result.update(outcome.more);
  if (finish_s.size() <= most_listed_ranks) {
    result["finish_s"] = finish_s;
  }
  if (arguments.json) {
    print_json(result);
  } else {
    print_summary(result, outcome.simulated);
  }
  if (outcome.unreceived > 0) {
    print_notes({fmt::format("{} of the messages were never received", outcome.unreceived)});
  }
  return Exit::done;
}

}  // namespace

Command replay_command() {
  const auto arguments = std::make_shared<Arguments>();
  std::vector<Option> options = arguments->options();
  options.insert(options.begin(),
                 {"TRACE", &arguments->trace, "A .wst, the index of a SimGrid trace, an .otf2 or a .goal"});
  options.push_back(json_option(arguments->json));
  return {.name = "replay",
          .summary = "Replay a trace on a platform, or on a LogGOPS network",
          .example = "wavescale replay run1/trace.wst --platform bgq",
          .options = options,
          .run = [arguments] { return isolated([&] { return replay_file(*arguments); }); }};
}

}  // namespace wavescale::cli
