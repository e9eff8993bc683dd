#include <algorithm>

#include <nlohmann/json.hpp>

#include <wavescale/base/text.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/installation.hpp>
#include <wavescale/cli/isolated.hpp>
#include <wavescale/cli/network.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/events/events.hpp>
#include <wavescale/events/values.hpp>
#include <wavescale/intervals/summary.hpp>
#include <wavescale/report/intervals_page.hpp>
#include <wavescale/traces/source.hpp>

namespace wavescale::cli {
namespace {

namespace fs = std::filesystem;
using intervals::Collector;
using intervals::Selection;

struct Arguments : ReplayArguments {
  std::optional<std::string> named;
  Switch values;
  bool discrete = false;
  std::optional<std::string> column;
  std::vector<std::string> changes;
  std::optional<std::string> calls;
  std::optional<std::int64_t> rank;
  std::optional<std::string> resolution;
  std::optional<std::int64_t> replicates;
  std::optional<std::int64_t> sample;
  std::optional<std::int64_t> seed;
  std::optional<std::string> out;
  bool json = false;

  std::string source() const { return named.value_or(values.value); }
  /// A bare word that names no file may name an example.
  bool is_config() const {
    const std::string extension = lower_case(fs::path(source()).extension().string());
    return !values.given && (extension == ".json" || (extension.empty() && !fs::exists(source())));
  }
  bool tunes_replay() const {
    return engine || routing || placement || no_contention || algorithms || !collectives.empty() ||
           core_speed || compute_scale || derived_type_bytes;
  }
  intervals::Support support() const {
    return discrete ? intervals::Support::discrete : intervals::Support::continuous;
  }
};

struct Collected {
  Collector collector;
  Json source;
};

void refuse_if(bool wrong, std::string_view reason) {
  if (wrong) {
    throw InputError("{}", reason);
  }
}

void check(const Arguments& given) {
  refuse_if(given.named.has_value() != given.values.value.empty(),
            "give one source: a trace, a config, or --values FILE");
  const bool replays = given.names_network() || given.tunes_replay();
  refuse_if(!given.values.given && (given.discrete || given.column), "--discrete and --column need --values");
  refuse_if(given.values.given && (replays || given.calls || given.rank),
            "--values has no ranks, calls or network");
  refuse_if(given.discrete && given.resolution,
            "--discrete numbers are whole ticks already; leave out --resolution");
  refuse_if(!given.is_config() && !given.changes.empty(), "--set needs a run's config, a .json file");
  refuse_if(given.is_config() && replays, "change a config with --set, as in --set platform=bgq");
  refuse_if(given.tunes_replay() && !given.names_network(), "a replay needs --platform or --loggp");
  if (given.replicates != 0) {
    check_range("--bootstrap", given.replicates, 20, 1'000'000);
  }
  check_range("--sample", given.sample, 100, 1'000'000'000);
}

std::optional<intervals::Kind> kind_named(const std::string& word) {
  std::vector<std::string> names(intervals::kind_names.begin(), intervals::kind_names.end());
  names.emplace_back("all");
  const auto choice = static_cast<std::size_t>(std::ranges::find(names, lower_case(word)) - names.begin());
  refuse_if(choice == names.size(),
            fmt::format("--calls: there is no \"{}\"; {}", word, suggest(word, names)));
  return choice < intervals::kind_names.size() ? std::optional(static_cast<intervals::Kind>(choice))
                                               : std::nullopt;
}

/// `usual` is what suits the source.
Selection selection_of(const Arguments& given, Selection usual) {
  usual.kind = kind_named(given.calls.value_or("all"));
  if (given.rank) {
    usual.rank = static_cast<int>(std::clamp<std::int64_t>(*given.rank, -1, max_ranks));
  }
  if (given.resolution) {
    usual.resolution = parse_quantity(*given.resolution, Dimension::time);
    usual.spread = true;
    refuse_if(usual.resolution < 1e-30 || usual.resolution > 1e30, "--resolution must be from 1e-30 to 1e30");
  }
  usual.sample = given.sample ? static_cast<std::size_t>(*given.sample) : usual.sample;
  usual.seed = static_cast<std::uint64_t>(given.seed.value_or(1));
  return usual;
}

Collected from_values(const Arguments& given) {
  const intervals::Values values = intervals::read_values(given.source(), given.column, given.support());
  Collected result{{1, selection_of(given, {.sample = values.numbers.size()})},
                   {{"source", "values"},
                    {"name", fs::path(given.source()).filename().string()},
                    {"notes", values.notes}}};
  for (const double value : values.numbers) {
    result.collector.add_interval(value);
  }
  return result;
}

Json describe_trace(const Arguments& given, std::string_view kind, int ranks, double time_error) {
  return {{"source", kind},
          {"name", fs::path(given.source()).filename().string()},
          {"ranks", ranks},
          {"time_error", time_error},
          {"notes", Json::array()}};
}

Collected from_recording(const Arguments& given) {
  const trace::Trace trace = traces::read_any_trace(given.source());
  Collected result{
      {trace.ranks(), selection_of(given, {.resolution = intervals::trace_tick_s, .spread = true})},
      describe_trace(given, "trace", trace.ranks(), trace.header.time_error())};
  intervals::collect_recorded(trace, result.collector);
  return result;
}

Collected before_replay(const Arguments& given, int ranks, double time_error) {
  return {{ranks, selection_of(given, {.resolution = intervals::simulator_tick_s})},
          describe_trace(given, "replay", ranks, time_error)};
}

Collected from_schedule(const Arguments& given, const goal::Schedule& schedule, Network& network) {
  Collected result = before_replay(given, static_cast<int>(schedule.ranks.size()), 0);
  network.run(schedule,
              [&](Comm& comm) { return intervals::collect_scheduled(comm, schedule, result.collector); });
  result.source["notes"].push_back(
      "a schedule has only sends and receives, which count from when their prerequisites are met");
  return result;
}

Collected from_replay(const Arguments& given, Network& network) {
  const trace::Trace trace = traces::read_any_trace(given.source());
  Collected result = before_replay(given, trace.ranks(), trace.header.time_error());
  replay::Replay replay(trace, network.settings());
  network.run(replay,
              [&](Comm& comm) { return intervals::collect_replayed(comm, replay, result.collector); });
  result.source["notes"] = replay.notes();
  return result;
}

Collected from_trace(const Arguments& given) {
  const std::optional<goal::Schedule> schedule = given.read_if_goal(given.source());
  if (!given.names_network()) {
    refuse_if(schedule.has_value(), "a GOAL schedule has no clock; replay it with --platform or --loggp");
    return from_recording(given);
  }
  Network network(given);
  Collected result = schedule ? from_schedule(given, *schedule, network) : from_replay(given, network);
  result.source.update(network.describe());
  result.source["platform"] = given.loggp ? "LogGOPS" : fs::path(given.platform).stem().string();
  return result;
}

Collected from_config(const Arguments& given) {
  const RunConfig config = load_run_config(find_config(given.source()), given.changes, {read_simgrid_xml});
  const Plan plan = plan_run(config);
  check_memory(plan);
  const int ranks = config.workload->ranks();
  Collected result{{ranks, selection_of(given, {.resolution = intervals::simulator_tick_s})},
                   {{"source", "run"},
                    {"name", (*config.resolved)["workload"]["kind"]},
                    {"ranks", ranks},
                    {"platform", config.platform.name},
                    {"engine", name_of(plan.engine)},
                    {"network", network_json(plan)},
                    {"config", *config.resolved},
                    {"notes", config.workload->notes()}}};
  intervals::collect_simulated(config, plan, result.collector);
  return result;
}

Collected collect(const Arguments& given) {
  if (given.values.given) {
    return from_values(given);
  }
  return given.is_config() ? from_config(given) : from_trace(given);
}

Exit analyse(const Arguments& given) {
  check(given);
  std::optional<StagedFolder> staged;
  if (given.out) {
    refuse_other_result(*given.out, intervals_name);
    staged.emplace(*given.out);
  }
  const auto [collector, source] = collect(given);
  intervals::Request request{given.support()};
  if (given.replicates) {
    request.replicates = static_cast<std::size_t>(*given.replicates);
  }
  const Json summary = intervals::summarise(collector, request, source);
  const report::Page page = report::page_of_intervals(summary);
  if (staged) {
    intervals::write_summary(summary, collector, staged->path());
    report::write_page(page, *staged / report_name);
    const bool is_rerun = fs::exists(staged->out() / intervals_name);
    staged->publish(intervals_name, is_rerun ? std::vector<fs::path>{"ranks.csv"} : std::vector<fs::path>());
  }
  if (given.json) {
    print_json(summary);
  } else {
    print_finding(page);
    for (const report::Tile& tile : page.tiles) {
      fmt::print("  {:<12} {:<14} {}\n", lower_case(tile.label), tile.value, tile.detail);
    }
    fmt::print("{}", given.out ? fmt::format("\nWrote intervals.json, its tables and report.html in {}\n",
                                             *given.out)
                               : "");
  }
  print_notes(summary["notes"]);
  return Exit::done;
}

}  // namespace

Command intervals_command() {
  const auto given = std::make_shared<Arguments>();
  std::vector<Option> options{
      {"SOURCE", &given->named, "A trace, a GOAL schedule, or a run's .json config"},
      {"--values", &given->values,
       "In place of those, a column of the intervals themselves, as text or .npy"},
      {"--discrete", &given->discrete, "They are whole numbers, and get a discrete power law"},
      {"--column", &given->column, "Which of several columns, by its name or its number from 1"},
      {"--set", &given->changes, "Change a key of the config, as in routing=adaptive; may be repeated"},
      {"--calls", &given->calls, "all (the default), send, recv, wait or collective"},
      {"--rank", &given->rank, "Only this one"},
      {"--resolution", &given->resolution, "The tick of the clock that took the times, such as 1us"},
      {"--bootstrap", &given->replicates,
       "Replicates for the p-value; 100 to 1,000 by default, and 0 for none"},
      {"--sample", &given->sample, "The most intervals to fit; by default a million, or all --values"},
      {"--seed", &given->seed, "Of the sample and the bootstrap; 1 by default"},
      {"--out", &given->out, "A folder for intervals.json, summary.csv, ranks.csv and report.html"},
      json_option(given->json)};
  std::ranges::copy(given->options(), std::back_inserter(options));
  return {.name = "intervals",
          .summary = "Find when messages come: power laws, burstiness, memory, periodicity and dispersion",
          .example = "wavescale intervals stencil-cluster --set ranks=64 --out out/intervals",
          .options = options,
          .run = [given] { return isolated([&] { return analyse(*given); }, {given->out.value_or("")}); }};
}

}  // namespace wavescale::cli
