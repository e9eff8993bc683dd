#include <algorithm>
#include <cmath>
#include <limits>

#include <wavescale/load/figures.hpp>

namespace wavescale {
namespace {

/// Rounding can leave a mean of equal terms just above them.
double balance(const Sum& mean, const Sum& most) {
  if (most > Sum()) {
    return std::min(mean / most, 1.0);
  }
  return most > mean ? std::numeric_limits<double>::quiet_NaN() : 1;
}

}  // namespace

double Figures::scale() const {
  const double range = max.value - min.value;
  return range == 0 ? 1 : std::ldexp(1.0, -std::clamp(std::ilogb(range), -1000, 1022));
}

double Figures::load_balance() const {
  return finite_ranks == 0 ? 1 : balance(sum / static_cast<double>(finite_ranks), largest_rank_total);
}

double Figures::step_load_balance() const {
  return min.value == max.value ? 1 : balance(step_means, step_maxima);
}

double Figures::time_lost() const {
  return min.value == max.value ? 0 : std::max((step_maxima - step_means).value(), 0.0);
}

}  // namespace wavescale
