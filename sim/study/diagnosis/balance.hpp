// The balance of the ranks' whole work, and each region's part in what it loses. A step loses its slowest
// rank's work less the mean. That is shared among the regions in which this rank has more than the mean, in
// proportion.
#pragma once

#include <algorithm>

#include <wavescale/study/diagnosis/findings.hpp>
#include <wavescale/study/diagnosis/subject.hpp>

namespace wavescale::diagnosis {

struct GroupBalance {
  WorkGroup regions;
  /// Taken alone: each step's maximum, their sum, and the sum of the means.
  std::vector<float> maxima;
  double step_maxima = 0;
  double step_means = 0;
  /// Its part of the program's loss, and what balancing it alone would take off that.
  double blame = 0;
  double gain = 0;
  /// For each rank, the blame of the steps in which it was among the slow. Empty if there is little to share.
  std::vector<float> rank_blame;

  bool has_slow_ranks() const { return !rank_blame.empty() && std::ranges::max(rank_blame) > 0; }
  bool is_lasting() const { return has_slow_ranks() && std::ranges::max(rank_blame) >= 0.75 * blame; }
  double loss_alone() const { return std::max(step_maxima - step_means, 0.0); }
};

struct Balance {
  Program program;
  /// Those that add most to the loss come first. None if loads are negative, or too large to add.
  std::vector<GroupBalance> groups;
  /// The whole work's maximum in each step.
  std::vector<float> maxima;
  /// The whole work, and then each group of several regions under its first's name. None if there is only one
  /// region, or they would be large.
  std::optional<Archive> sums;
};

inline constexpr const char* whole_work_name = "all work";

/// It decodes the regions of work twice, a window at a time.
Balance weigh(const Subject& subject, unsigned threads);

}  // namespace wavescale::diagnosis
