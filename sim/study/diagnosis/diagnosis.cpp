#include <algorithm>
#include <numeric>
#include <ranges>

#include <nlohmann/json.hpp>

#include <wavescale/analysis/profile.hpp>
#include <wavescale/base/memory.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/comm/library.hpp>
#include <wavescale/engine/event/loggp.hpp>
#include <wavescale/load/pick_region.hpp>
#include <wavescale/run/conclusion.hpp>
#include <wavescale/study/diagnosis/diagnosis.hpp>
#include <wavescale/study/diagnosis/functions.hpp>
#include <wavescale/study/diagnosis/waits.hpp>
#include <wavescale/workloads/config/library.hpp>

namespace wavescale::diagnosis {
namespace {

// Shares of the sum of the steps' maxima.
constexpr double least_cause = 0.02;
constexpr double least_measured_cause = 0.03;
/// A real machine's noise moves from rank to rank too.
constexpr double least_moving_cause = 0.1;
/// Where no region is a cause by itself, a program that loses so much has its largest few.
constexpr double least_spread_loss = 0.15;
constexpr double least_spread_lasting_loss = 0.05;
constexpr std::size_t spread_causes = 3;
constexpr double least_cancelled = 0.05;
constexpr double least_serial = 0.05;
constexpr double least_pipelined = 0.03;

constexpr std::size_t most_listed_ranks = 1024;
constexpr std::size_t replayed_causes = 3;
/// Past so many calls a trace is replayed only once, and only so many of its waits are traced back.
constexpr std::uint64_t quick_events = 5'000'000;
constexpr double traced_waits = 1e6;

bool stands_out(const Subject& subject, const GroupBalance& group, double step_maxima) {
  if (!subject.is_measured()) {
    return group.blame > least_cause * step_maxima;
  }
  return group.blame > (group.is_lasting() ? least_measured_cause : least_moving_cause) * step_maxima;
}

Cause cause_of(const Subject& subject, const GroupBalance& group) {
  const double worst = std::ranges::max(group.rank_blame);
  Cause cause{.region = subject.archive.region(group.regions.front()).name,
              .number = group.regions.front(),
              .lasting = group.is_lasting(),
              .time_lost = group.blame,
              .time_saved = group.gain};
  for (const std::size_t region : group.regions | std::views::drop(1)) {
    cause.joined.push_back(subject.archive.region(region).name);
  }
  for (std::size_t rank = 0; rank < group.rank_blame.size(); ++rank) {
    if (group.rank_blame[rank] >= (cause.lasting ? 0.5 : 0.25) * worst) {
      cause.ranks.push_back(rank);
      analysis::extend_runs(cause.runs, rank);
    }
  }
  std::ranges::stable_sort(cause.ranks, std::greater(),
                           [&](std::size_t rank) { return group.rank_blame[rank]; });
  cause.rank_count = cause.ranks.size();
  cause.ranks.resize(std::min(cause.rank_count, most_listed_ranks));
  if (subject.samples) {
    name_functions(*subject.samples, cause);
  } else if (subject.origin == Origin::trace && !subject.trace->names.empty() &&
             subject.trace->steps() == 0) {
    cause.function = cause.region;  // as in OTF2
  }
  return cause;
}

bool is_cancelled(const GroupBalance& group, double step_maxima) {
  const double alone = group.loss_alone();
  return alone > least_cancelled * step_maxima && alone > 0.15 * group.step_maxima &&
         group.blame < 0.3 * alone;
}

/// A machine, and the settings of a replay on it.
class Stage {
 public:
  Stage(const Subject& subject, const std::optional<platform::Platform>& platform)
      : machine_(platform ? platform::Machine(*platform, subject.trace->ranks())
                          : run::ideal_machine(subject.trace->ranks(), costs_of(subject))),
        engine_(machine_, engine::NetworkOptions{.contention = platform.has_value()}),
        settings_{.library = machine_.platform().mpi.library,
                  .derived_type_bytes = platform ? std::nullopt : std::optional(1),
                  .is_ideal = !platform} {
    if (platform) {
      settings_.core_speed = settings_.target_core_speed = platform->node.core_speed;
    }
    if (const Library recorded =
            subject.recording ? library_of_version(subject.recording->mpi) : Library::none;
        recorded != Library::none) {
      settings_.library = recorded;
    }
  }

  engine::Engine& engine() { return engine_; }
  const replay::Settings& settings() const { return settings_; }
  std::uint64_t eager_limit() const { return machine_.platform().mpi.eager_limit; }

 private:
  static platform::MpiCosts costs_of(const Subject& subject) {
    const Json::json_pointer limit("/mpi/eager_limit");
    platform::MpiCosts costs = platform::read_platform("cluster", "").mpi;
    if (subject.run && subject.run->machine && subject.run->machine->platform->contains(limit)) {
      costs =
          platform::read_platform(Json{{"base", "cluster"},
                                       {"mpi", {{"eager_limit", subject.run->machine->platform->at(limit)}}}},
                                  "")
              .mpi;
    }
    return costs;
  }

  platform::Machine machine_;
  engine::LogGpEngine engine_;
  replay::Settings settings_;
};

WaitSettings wait_settings(const Subject& subject, const Balance& balance, const replay::Replay& replay) {
  const Program& program = balance.program;
  WaitSettings settings{.step = static_cast<std::uint32_t>(program.worst_step * replay.cutter().steps() /
                                                           subject.archive.steps()),
                        .rank = static_cast<int>(program.worst_step_rank)};
  if (subject.trace->steps() == subject.archive.steps()) {
    settings.step = static_cast<std::uint32_t>(program.worst_step);
  }
  if (replay.summary().events > quick_events) {
    settings.least_traced_s = program.step_maxima * subject.trace->ranks() / traced_waits;
  }
  for (const GroupBalance& group : balance.groups) {
    for (const std::size_t region : group.regions) {
      settings.joined[subject.archive.region(region).name] =
          subject.archive.region(group.regions.front()).name;
    }
  }
  return settings;
}

void add_gains(const Subject& subject, const Balance& balance,
               const std::optional<platform::Platform>& platform, Findings& findings) {
  replay::WhatIf what_if{.regions = region_names(subject.archive)};
  std::ranges::transform(balance.groups, std::back_inserter(what_if.groups), &GroupBalance::regions);
  const auto saved_by = [&](const std::string& region) {
    what_if.balance = {region};
    return std::max(findings.waiting->critical_path.seconds - replay_time(subject, platform, what_if), 0.0);
  };
  findings.program.time_saved = saved_by("all");
  const std::vector<trace::NameId> regions = replay::regions_of(*subject.trace);
  for (Cause& cause : findings.causes | std::views::take(replayed_causes)) {
    if (std::ranges::any_of(regions, [&](trace::NameId id) {
          return replay::region_name(*subject.trace, id) == cause.region;
        })) {
      cause.time_saved = saved_by(cause.region);
      cause.replayed = true;
    }
  }
}

void add_replays(const Subject& subject, const Balance& balance,
                 const std::optional<platform::Platform>& platform, Findings& findings) {
  Stage stage(subject, platform);
  replay::Replay replay(*subject.trace, stage.settings());
  require_memory(2 * replay.rank_bytes() * subject.trace->ranks(), "replaying it");
  WaitSettings settings = wait_settings(subject, balance, replay);
  settings.eager_limit = stage.eager_limit();
  const double replayed_s =
      findings.waiting.emplace(find_waits(replay, stage.engine(), settings)).critical_path.seconds;
  findings.network = platform ? platform->name : "ideal";
  std::ranges::copy(replay.notes(), std::back_inserter(findings.notes));

  // The ideal replay takes the trace's own times, which a platform's cores may change.
  const std::vector<double> useful_s = replay.useful_s();
  const double scale = subject.trace->header.origin == trace::Origin::text
                           ? 1e9 / replay.settings().core_speed
                           : replay.settings().compute_scale;
  const double ideal_s = platform ? scale * replay_time(subject, std::nullopt) : replayed_s;
  const double real_s = platform ? replayed_s : subject.run_s;
  findings.efficiency = run::efficiency_of(useful_s, ideal_s, real_s < ideal_s ? ideal_s : real_s);
  if (subject.unit_of() == Unit::seconds) {
    findings.program.serial_s = std::max(ideal_s / scale - balance.program.step_maxima, 0.0);
  }
  if (replay.summary().events <= quick_events) {
    add_gains(subject, balance, platform, findings);
  }
}

}  // namespace

double replay_time(const Subject& subject, const std::optional<platform::Platform>& platform,
                   replay::WhatIf what_if) {
  Stage stage(subject, platform);
  replay::Settings settings = stage.settings();
  settings.what_if = std::move(what_if);
  replay::Replay replay(*subject.trace, settings);
  return std::ranges::max(stage.engine().run([&](Comm& comm) { return replay.run(comm); }).finish_s);
}

Findings diagnose(const Subject& subject, const Balance& balance,
                  const std::optional<platform::Platform>& platform) {
  Findings findings{.program = balance.program, .notes = subject.notes};
  Program& program = findings.program;
  const auto is_cause = [&](const GroupBalance& group) {
    return stands_out(subject, group, program.step_maxima);
  };
  const bool is_spread = std::ranges::none_of(balance.groups, is_cause) &&
                         (program.step_load_balance < 1 - least_spread_loss ||
                          program.load_balance < 1 - least_spread_lasting_loss);
  for (const GroupBalance& group : balance.groups) {
    if (group.has_slow_ranks() && (is_spread ? findings.causes.size() < spread_causes : is_cause(group))) {
      findings.causes.push_back(cause_of(subject, group));
    } else if (is_cancelled(group, program.step_maxima)) {
      findings.cancelled.push_back(
          {subject.archive.region(group.regions.front()).name, group.loss_alone(), group.blame});
    }
  }
  std::ranges::stable_sort(findings.cancelled, std::greater(), &Cancelled::alone);
  try {
    if (subject.trace && !balance.groups.empty()) {
      add_replays(subject, balance, platform, findings);
    }
  } catch (const Error& error) {
    if (platform || subject.origin == Origin::trace) {
      throw;
    }
    findings.notes.push_back(fmt::format("the trace does not replay, and `wavescale replay` says more: {}",
                                         split_lines(error.what()).front()));
  }
  const double serial_s = program.serial_s.value_or(0);
  const double mendable_s = std::transform_reduce(findings.causes.begin(), findings.causes.end(), 0.0,
                                                  std::plus(), std::mem_fn(&Cause::time_saved));
  const bool is_pipeline = findings.waiting && findings.waiting->is_pipeline();
  if (serial_s > std::max((is_pipeline ? least_pipelined : least_serial) * program.step_maxima, mendable_s)) {
    program.verdict = Verdict::serialised;
  } else if (!findings.causes.empty()) {
    program.verdict = Verdict::imbalanced;
  }
  return findings;
}

}  // namespace wavescale::diagnosis
