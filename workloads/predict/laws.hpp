// How a time or a size follows the grid. As in Extra-P, a law comes from a small family, and one with more
// freedom has to fit that much better.
#pragma once

#include <span>

#include <wavescale/workloads/predict/grid.hpp>

namespace wavescale::predict {

/// In proportion to a + P^power log2(P)^logs, over the sides of `divided`, times a + 1/side for each of
/// `padded`. The first `a` counts only where there is no second.
struct Law {
  double power = 0;
  int logs = 0;
  Axes divided = 0;
  Axes padded = 0;
  double a = 0;

  bool is_constant() const { return power == 0 && logs == 0 && divided == 0 && padded == 0; }
  double operator()(const Grid& grid) const;
  /// As a multiple of its value on `unit`, such as "0.2 + 51.2 P^-1".
  std::string text(const Grid& unit) const;
};

struct Sample {
  Grid grid;
  double value = 0;
  /// As a share of that.
  double deviation = 0;
};

struct Fit {
  Law law;
  /// Those that the samples cannot tell from it.
  std::vector<Law> rivals;
  /// The largest, as a share of its sample.
  double miss = 0;
};

// Samples are positive.
Fit fit_time(std::span<const Sample> samples, bool may_grow = true);
/// Where the samples do not tell, a message that travels along some axes is taken to span the others.
Fit fit_size(std::span<const Sample> samples, Axes along);

}  // namespace wavescale::predict
