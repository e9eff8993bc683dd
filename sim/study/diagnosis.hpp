#pragma once

#include <cmath>
#include <vector>

#include <wavescale/base/matrix.hpp>

namespace wavescale {

/// Whether decoded loads still lead to the slowest ranks. Each is a share, and 1 where nothing is lost. A
/// rank that ties with the right one is right too.
struct Diagnosis {
  /// Of the steps that have any imbalance, those whose slowest rank in the decoded loads is the true one.
  double slowest_found = 1;
  /// Of the time lost, what the true excess of those ranks over the mean accounts for.
  double loss_found = 1;
  /// Of the hundredth of the ranks with the largest decoded totals, those that belong there.
  double busiest_found = 1;
};

class Diagnoser {
 public:
  explicit Diagnoser(MatrixView exact) : exact_(exact), steps_(exact.steps()), totals_(exact.ranks()) {}

  /// Takes the decoded rows in order of rank.
  void add(std::size_t first_rank, MatrixView decoded);
  Diagnosis conclude();

 private:
  struct Step {
    double decoded_max = -HUGE_VAL;
    /// The exact load of the first rank that has it.
    double suspect = 0;
    double min = HUGE_VAL;
    double max = -HUGE_VAL;
    double sum = 0;
    double cells = 0;
  };

  struct Total {
    double exact = 0;
    double decoded = 0;
  };

  double busiest_found();

  MatrixView exact_;
  std::vector<Step> steps_;
  std::vector<Total> totals_;
};

}  // namespace wavescale
