// A replay of the program as it would be with a region balanced, or quicker.
#pragma once

#include <wavescale/base/matrix.hpp>
#include <wavescale/workloads/config/options.hpp>
#include <wavescale/workloads/replay/work.hpp>

namespace wavescale::replay {

/// Regions are given as `pick_region` takes them.
struct WhatIf {
  /// "all" stands for each of them.
  std::vector<std::string> balance;
  /// With how many times quicker each gets.
  std::vector<std::pair<std::string, double>> speed_up;

  /// As the archive beside the trace numbers them; by default the trace's own.
  std::vector<std::string> regions;
  /// The numbers of those that are one piece of work, and so change together.
  std::vector<std::vector<std::size_t>> groups;

  bool empty() const { return balance.empty() && speed_up.empty(); }
};

/// The keys `balance` and `speed_up`.
WhatIf read_what_if(const Options& options);

/// Takes the regions and their groups from the archive in the folder, if there is one.
void adopt_regions(const std::filesystem::path& folder, WhatIf& what_if);

/// In each step, a balanced region takes every rank the mean of its times. Each keeps its calls, and its
/// pieces of the region keep their proportions.
class Rescaling {
 public:
  /// This expands the trace. Throws InputError.
  Rescaling(const trace::Trace& trace, const WorkCutter& cutter, const WhatIf& what_if);

  double seconds_of(int rank, const Work& work) const;
  /// What a rank takes over of regions that it did not have in that step.
  double gained_by(int rank, std::uint32_t step) const {
    return gained_.size() == 0 ? 0 : gained_(static_cast<std::size_t>(rank), step);
  }

 private:
  static constexpr std::size_t unbalanced = SIZE_MAX;

  struct Change {
    double factor = 1;
    /// In `factors_`.
    std::size_t group = unbalanced;
  };

  void add_up(const trace::Trace& trace, const WorkCutter& cutter);
  void balance_step(std::size_t step, bool whole_program);
  void equalise(std::size_t step, std::span<const double> sums);

  /// By the trace's names.
  std::vector<Change> changes_;
  /// For each balanced group, by rank and step. At first they hold its seconds.
  std::vector<Matrix> factors_;
  Matrix gained_;
  /// If all is balanced, the work that a rank gains for each second that it waited. At first, those seconds.
  Matrix filled_;
};

}  // namespace wavescale::replay
