// Where a run's load imbalance is, from its archive alone:
//
//     for (const RegionAnalysis& region : analyze(Archive::open("load.wsl"))) {
//       fmt::print("{} loses {} s, most in step {}\n", region.name, region.figures.time_lost(),
//                  region.worst_steps.front().step);
//     }
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <wavescale/analysis/estimate.hpp>
#include <wavescale/analysis/seen_rank.hpp>
#include <wavescale/load/archive.hpp>

namespace wavescale::analysis {

struct RankLoad {
  std::size_t rank = 0;
  Estimate total;

  Fields fields() { return {{"rank", rank, "Its number"}, {"total", total, "Its load over the run"}}; }
};

struct StepLoad {
  std::size_t step = 0;
  Estimate max;
  Estimate mean;
  /// Maximum minus mean.
  Estimate time_lost;
  /// Certain where `max` is exact. Otherwise its load is within twice that bound of the maximum.
  std::size_t slowest_rank = 0;
  Estimate min;

  Fields fields() {
    return {{"step", step, "Its number"},
            {"slowest_rank", slowest_rank, "Certain where `max` is exact"},
            {"time_lost", time_lost, "`max` less `mean`"},
            {"max", max, "Of the ranks' loads"},
            {"mean", mean, "Of the ranks' loads"}};
  }
};

/// Steps over which the balance stays at one level. Imbalance changes where the next begins.
struct BalancePhase {
  Interval steps;
  Estimate step_load_balance;

  Fields fields() {
    return {{"begin", steps.begin, "Its first step"},
            {"end", steps.end, "The step after its last"},
            {"step_load_balance", step_load_balance, "Over those steps"}};
  }
};

/// Ranks whose load follows a like course.
struct RankClass {
  std::size_t size = 0;
  /// In ascending order.
  std::vector<Interval> members;
  /// The member nearest to the class's mean course.
  std::size_t typical_rank = 0;
  /// Over its members' finite cells.
  Estimate mean_load;
  /// Its members' mean decoded load in each of up to 16 even stretches of the run.
  std::vector<double> course;
};

/// A stretch of the run in which it is at least half as unbalanced as at its worst. Phases that lose little
/// time do not count, nor do such steps at its start.
struct Episode {
  Interval steps;
  Estimate step_load_balance;
  /// Since the episode before. None where it begins with the first phase.
  std::optional<Estimate> balance_before;
};

struct RegionAnalysis {
  std::string name;
  Figures figures;
  /// By total. The first is exact.
  std::vector<RankLoad> worst_ranks;
  /// The ranks whose decoded total is nearer to the busiest rank's than to the mean, in ascending order.
  std::vector<Interval> heavy_ranks;
  /// Those with a finite cell, if `every_step` asks for them.
  std::vector<StepLoad> steps;
  /// By time lost.
  std::vector<StepLoad> worst_steps;
  /// None if a load is negative.
  std::vector<BalancePhase> phases;
  /// The first of `episodes`.
  std::optional<Episode> episode;
  /// The most loaded first. None above `max_classified_ranks`.
  std::vector<RankClass> classes;
  /// In order. None without phases.
  std::vector<Episode> episodes;
};

/// Classes need 100 bytes a rank.
inline constexpr std::size_t max_classified_ranks = std::size_t{1} << 24U;

struct AnalysisOptions {
  /// How many ranks and steps to list.
  std::size_t top = 5;
  /// 0 means one for each core.
  unsigned threads = 0;
  bool every_step = false;
  /// No cell is further off than this. Someone who measured it narrows the bounds with it.
  double largest_error = HUGE_VAL;
  /// Shares the one pass over the decoded values.
  RankWatcher watch;
};

/// Decodes the region once, as a stream. Its lists are empty if it has no finite cell.
RegionAnalysis analyze_region(const Archive& archive, std::size_t region,
                              const AnalysisOptions& options = {});

/// All regions, by time lost, the most first.
std::vector<RegionAnalysis> analyze(const Archive& archive, const AnalysisOptions& options = {});

}  // namespace wavescale::analysis

// Release 0.1 had these here.
namespace wavescale {
using analysis::AnalysisOptions, analysis::analyze, analysis::analyze_region, analysis::balance_of,
    analysis::BalancePhase, analysis::Episode, analysis::ErrorModel, analysis::Estimate,
    analysis::max_classified_ranks, analysis::RankClass, analysis::RankLoad, analysis::RankWatcher,
    analysis::RegionAnalysis, analysis::SeenRank, analysis::StepLoad;
}  // namespace wavescale
