#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace wavescale {

struct Cell {
  double value = 0;
  std::size_t rank = 0;
  std::size_t step = 0;
};

/// A sum of doubles that cannot overflow: terms too large to add safely are kept apart, scaled down.
class Sum {
 public:
  /// No count of terms below this magnitude overflows.
  static constexpr double large = 0x1p900;
  static constexpr double large_unit = 0x1p128;

  Sum() = default;
  Sum(double ordinary, double scaled) : ordinary_(ordinary), scaled_(scaled) {}
  explicit Sum(double term) : Sum(term > -large && term < large ? Sum(term, 0) : Sum(0, term / large_unit)) {}

  Sum& operator+=(const Sum& more) {
    ordinary_ += more.ordinary_;
    scaled_ += more.scaled_;
    return *this;
  }
  Sum operator-(const Sum& less) const { return {ordinary_ - less.ordinary_, scaled_ - less.scaled_}; }
  Sum operator/(double count) const { return {ordinary_ / count, scaled_ / count}; }
  double operator/(const Sum& whole) const {
    return scaled_ == 0 && whole.scaled_ == 0 ? ordinary_ / whole.ordinary_
                                              : in_large_units() / whole.in_large_units();
  }
  bool operator>(const Sum& other) const { return (*this - other).value() > 0; }

  /// Infinite if no double holds it.
  double value() const { return scaled_ == 0 ? ordinary_ : in_large_units() * large_unit; }
  double ordinary() const { return ordinary_; }
  double scaled() const { return scaled_; }

 private:
  double in_large_units() const { return scaled_ + ordinary_ / large_unit; }

  double ordinary_ = 0;
  double scaled_ = 0;
};

/// A region's whole-run figures, taken from the exact values, so they do not depend on the bound. Cells that
/// are not finite are left out, and so are ranks and steps that have no others. Ties go to the lowest rank,
/// then the lowest step. All is zero for a region with no finite cell.
struct Figures {
  std::uint64_t finite_cells = 0;
  std::uint64_t finite_ranks = 0;
  Cell min;
  Cell max;
  Sum sum;
  Sum largest_rank_total;
  std::size_t busiest_rank = 0;
  Sum step_maxima;  ///< Summed over steps.
  Sum step_means;   ///< Summed over steps.

  double total() const { return sum.value(); }
  /// A power of two that brings the range near 1, where squares of differences neither overflow nor vanish.
  double scale() const;
  /// Mean over maximum of the ranks' totals: 1 for a region with no load, NaN for one of negative loads.
  double load_balance() const;
  /// The sum of the steps' means over the sum of their maxima, with the same special cases.
  double step_load_balance() const;
  /// The sum over steps of maximum minus mean.
  double time_lost() const;
};

/// One step over all ranks. The figures are NaN if it has no finite cell.
struct StepFigures {
  double min = 0;
  double mean = 0;
  double max = 0;
  std::size_t slowest_rank = 0;
};

using StepSummary = std::vector<StepFigures>;

}  // namespace wavescale
