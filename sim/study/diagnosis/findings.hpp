// What a diagnosis finds. Times are on the clock of the loads, and in their unit.
#pragma once

#include <algorithm>

#include <wavescale/analysis/summary.hpp>
#include <wavescale/base/matrix.hpp>
#include <wavescale/run/result.hpp>

namespace wavescale::diagnosis {

enum class Verdict : std::uint8_t { balanced, imbalanced, serialised };
inline constexpr std::array<std::string_view, 3> verdict_names{"balanced", "imbalanced", "serialised"};

/// The sum of each rank's regions of work.
struct Program {
  Verdict verdict = Verdict::balanced;
  double load_balance = NAN;
  double step_load_balance = NAN;
  double time_lost = NAN;
  double step_maxima = NAN;
  std::size_t busiest_rank = 0;
  std::size_t worst_step = 0;
  std::size_t worst_step_rank = 0;
  std::optional<double> serial_s;
  std::optional<double> time_saved;

  Fields fields() {
    return {
        {"verdict", fields::Choice(verdict, verdict_names), "What costs it most"},
        {"load_balance", load_balance, "Mean over maximum of the ranks' totals"},
        {"step_load_balance", step_load_balance, "The sum of the steps' means over the sum of their maxima"},
        {"time_lost", time_lost, "The sum over steps of maximum minus mean"},
        {"step_maxima", step_maxima, "The sum of those maxima"},
        {"busiest_rank", busiest_rank, "The one with the largest total"},
        {"worst_step", worst_step, "The one that loses most"},
        {"worst_step_rank", worst_step_rank, "Its slowest rank"},
        {"serial_s", serial_s,
         "With a trace: by how much it outlasts `step_maxima` on an ideal network, since ranks wait their "
         "turn",
         Unit::seconds},
        {"time_saved", time_saved, "With a trace: by `replay --balance all`", Unit::seconds}};
  }
};

struct FunctionExcess {
  std::string function;
  std::string place;
  double excess_s = 0;

  Fields fields() {
    return {
        {"function", function, "Its name"},
        {"place", place, "Its file and line with most of that, or without `-g` nothing"},
        {"excess_s", excess_s,
         "CPU time in it, and not in its callees, that a slow rank has beyond the others", Unit::seconds}};
  }
};

struct Cause {
  std::string region;
  std::size_t number = 0;
  std::vector<std::string> joined;
  Nullable<std::string> function;
  std::optional<std::string> place;
  std::vector<std::string> callers;
  std::vector<FunctionExcess> functions;
  std::vector<std::size_t> ranks;
  std::size_t rank_count = 0;
  bool lasting = true;
  double time_lost = 0;
  double time_saved = 0;
  bool replayed = false;

  // These are only put into words.
  std::vector<Interval> runs;
  /// The samples found no CPU time that would explain it.
  bool off_processor = false;

  Fields fields() {
    return {{"region", region, "Its name"},
            {"number", number, "Its number in the archive"},
            {"joined", joined, "Regions that are the same work on other ranks, and count with it"},
            {"function", function,
             "In which the slow ranks differ from the others; null without samples that show it"},
            {"place", place, "The file and line there"},
            {"callers", callers, "Of that function, innermost first"},
            {"functions", functions, "Up to 5, by their own share of the difference"},
            {"ranks", ranks, "The slow ones, worst first; up to 1,024"},
            {"rank_count", rank_count, "How many there are"},
            {"lasting", lasting, "Whether one rank is among the slow for three quarters of the loss"},
            {"time_lost", time_lost, "What it adds to the program's"},
            {"time_saved", time_saved, "By balancing it alone"},
            {"replayed", replayed, "Whether that comes from a replay, or else from the steps' maxima"}};
  }
};

struct Cancelled {
  std::string region;
  double alone = 0;
  double time_lost = 0;

  Fields fields() {
    return {{"region", region, "Its name"},
            {"alone", alone, "What it would lose by itself"},
            {"time_lost", time_lost, "What it adds to the program's loss"}};
  }
};

enum class WaitKind : std::uint8_t { late_sender, late_receiver, collective };
inline constexpr std::array<std::string_view, 3> wait_kind_names{"late_sender", "late_receiver",
                                                                 "collective"};

struct RankSeconds {
  int rank = 0;
  double seconds = 0;

  Fields fields() { return {{"rank", rank, "Its number"}, {"seconds", seconds, "Its part", Unit::seconds}}; }
};

struct Wait {
  WaitKind kind = WaitKind::late_sender;
  std::string call_site;
  double seconds = 0;
  std::vector<RankSeconds> ranks;
  std::vector<RankSeconds> waits_for;

  Fields fields() {
    return {{"kind", fields::Choice(kind, wait_kind_names), "Who was late"},
            {"call_site", call_site, "Where ranks waited"},
            {"seconds", seconds, "Summed over them", Unit::seconds},
            {"ranks", ranks, "Up to 64 that waited longest"},
            {"waits_for", waits_for, "Up to 64 that they waited for"}};
  }
};

struct Delay {
  std::string region;
  int rank = 0;
  double seconds = 0;
  double indirect_s = 0;

  Fields fields() {
    return {{"region", region, "Where the time went that others waited for"},
            {"rank", rank, "On which rank"},
            {"seconds", seconds, "All the waiting that it caused, summed over ranks", Unit::seconds},
            {"indirect_s", indirect_s, "The part that ranks in between passed on", Unit::seconds}};
  }
};

struct PathRegion {
  std::string region;
  double seconds = 0;
  double mean_s = 0;
  std::vector<RankSeconds> ranks;

  Fields fields() {
    return {{"region", region, "Its name"},
            {"seconds", seconds, "On the path", Unit::seconds},
            {"mean_s", mean_s, "On the average rank", Unit::seconds},
            {"ranks", ranks, "Up to 64, on which the path runs longest there"}};
  }
};

struct CriticalPath {
  double seconds = 0;
  std::vector<PathRegion> regions;

  Fields fields() {
    return {{"seconds", seconds, "Its length, which is the replay's", Unit::seconds},
            {"regions", regions, "Longest first. Time in MPI and the network is `(communication)`"}};
  }
};

/// Some ranks in one step.
struct StepTimeline {
  struct Slice {
    int rank = 0;
    /// A region, or a kind of wait.
    std::string what;
    bool is_wait = false;
    double began_s = 0;
    double ended_s = 0;
  };

  std::size_t step = 0;
  Interval ranks;
  std::vector<Slice> slices;
  /// The critical path's, in order and without their `what`.
  std::vector<Slice> path;
  /// The step has more slices than are kept, and this is its start.
  bool is_cut = false;
};

/// What a replay shows.
struct Waiting {
  std::vector<Wait> waits;
  std::vector<Delay> delays;
  CriticalPath critical_path;

  // These are for the page.
  /// Seconds that each row of ranks waited for each column.
  Matrix who_for_whom;
  std::size_t ranks_a_row = 1;
  StepTimeline timeline;
  /// Of all waiting, the share that was for ranks which took no longer than usual, but had to go first.
  double in_turn = 0;

  bool is_pipeline() const {
    return in_turn > 0.3 && std::ranges::any_of(waits, [&](const Wait& wait) {
             return wait.kind != WaitKind::collective && wait.seconds > 0.2 * waits.front().seconds;
           });
  }

  Fields fields() {
    return {{"waits", waits, "With a trace: by call site, longest first"},
            {"delays", delays, "With a trace: the causes of those waits, up to 64"},
            {"critical_path", critical_path, "With a trace: the longest chain of computing and messages"}};
  }
};

struct Findings {
  Program program;
  std::optional<run::Efficiency> efficiency;
  std::vector<Cause> causes;
  std::vector<Cancelled> cancelled;
  std::optional<std::string> network;
  std::optional<Waiting> waiting;
  std::vector<std::string> notes;

  Fields fields() {
    return {{"program", program, "The ranks' whole work. Its figures are null if loads are negative"},
            {"efficiency", efficiency,
             "With a trace: those of the POP centre of excellence. Without the run's time on the loads' "
             "clock, three are null"},
            {"causes", causes, "Of imbalance, worst first"},
            {"cancelled", cancelled, "Regions that are uneven, and add little to the program's loss"},
            {"network", network, "With a trace: `ideal`, or the platform on which it was replayed"},
            {"", waiting},
            {"notes", notes, "What to know before quoting the figures"}};
  }
};

/// What `analyze` finds.
struct Analysis {
  analysis::Findings regions;
  /// Not for one region alone.
  std::optional<Findings> diagnosis;

  Fields fields() { return {{"", regions}, {"", diagnosis}}; }
};

}  // namespace wavescale::diagnosis
