#include <algorithm>
#include <bit>
#include <cmath>

#include <boost/math/tools/minima.hpp>
#include <fmt/format.h>

#include <wavescale/workloads/predict/laws.hpp>

namespace wavescale::predict {
namespace {

// Added to a law's chi-square, as Akaike's criterion adds 2 for each parameter.
constexpr double unusual_penalty = 2;
constexpr double parameter_penalty = 4;
constexpr double growth_penalty = 2;
/// A law within this of the best is its rival.
constexpr double rivalry = 2;
/// Less is not taken for the start of unbounded growth.
constexpr double least_growth = 1.2;
constexpr double least_growth_of_two = 1.5;

struct Candidate {
  Law law;
  bool has_parameter = false;
  double score = 0;
};

/// With the best factor. `miss` receives the largest error.
double chi_square(const Law& law, std::span<const Sample> samples, double* miss = nullptr) {
  double mean = 0;
  double weights = 0;
  for (const auto& [grid, value, deviation] : samples) {
    mean += std::log(value / law(grid)) / (deviation * deviation);
    weights += 1 / (deviation * deviation);
  }
  double sum = 0;
  for (const auto& [grid, value, deviation] : samples) {
    const double error = std::log(value / law(grid)) - mean / weights;
    sum += std::pow(error / deviation, 2);
    if (miss != nullptr) {
      *miss = std::max(*miss, std::expm1(std::abs(error)));
    }
  }
  return std::isfinite(sum) ? sum : HUGE_VAL;
}

void fit_parameter(Law& law, std::span<const Sample> samples) {
  const auto misfit = [&](double log_a) {
    law.a = std::exp(log_a);
    return chi_square(law, samples);
  };
  constexpr int widest = 20;
  double rough = -widest;
  for (int log_a = -widest; log_a <= widest; ++log_a) {
    rough = misfit(log_a) < misfit(rough) ? log_a : rough;
  }
  misfit(boost::math::tools::brent_find_minima(misfit, rough - 1, rough + 1, /*bits=*/24).first);
}

Fit choose_law(std::vector<Candidate> candidates, std::span<const Sample> samples) {
  std::vector<double> misfits;
  for (Candidate& candidate : candidates) {
    if (candidate.has_parameter) {
      fit_parameter(candidate.law, samples);
    }
    misfits.push_back(chi_square(candidate.law, samples));
  }
  // Where no law fits, the samples deviate more than was thought.
  const double scatter =
      std::max(std::ranges::min(misfits) / std::max(static_cast<double>(samples.size()) - 2, 1.0), 1.0);
  for (std::size_t at = 0; Candidate & candidate : candidates) {
    candidate.score += misfits[at++] / scatter + (candidate.has_parameter ? parameter_penalty : 0);
  }
  const Candidate& best = *std::ranges::min_element(candidates, {}, &Candidate::score);
  Fit fit{best.law};
  chi_square(fit.law, samples, &fit.miss);
  for (const Candidate& candidate : candidates) {
    if (&candidate != &best && candidate.score <= best.score + rivalry) {
      fit.rivals.push_back(candidate.law);
    }
  }
  return fit;
}

/// The milder of two gets a little less penalty.
std::vector<Candidate> powers_of_ranks(std::span<const Sample> samples, bool may_grow) {
  std::vector<Candidate> found{{}, {{.power = -1}}, {{.power = -1}, true}};
  for (const double power : {-2.0 / 3, -0.5, -1.0 / 3, -1.5, -2.0}) {
    found.push_back({{power}, false, unusual_penalty});
    found.push_back({{power}, true, 1});
  }
  found.push_back({{.power = -1, .logs = 1}, false, unusual_penalty + 1});
  const double least = samples.size() > 2 ? least_growth : least_growth_of_two;
  if (may_grow && samples.back().value > least * samples.front().value &&
      std::ranges::is_sorted(samples, {}, &Sample::value)) {
    for (const Law& law : {Law{0, 1}, Law{1.0 / 3}, Law{0.5}, Law{1}, Law{1, 1}, Law{2}}) {
      const double penalty = growth_penalty + 0.2 * (law.power + 0.1 * law.logs);
      found.insert(found.end(), {{law, false, penalty + unusual_penalty}, {law, true, penalty}});
    }
  }
  return found;
}

std::string text_of_power(double power) {
  for (const int under : {1, 2, 3}) {
    if (const double over = std::round(power * under); std::abs(power * under - over) < 1e-9) {
      return under == 1 ? fmt::format("{}", over) : fmt::format("({}/{})", over, under);
    }
  }
  return fmt::to_string(power);
}

}  // namespace

double Law::operator()(const Grid& grid) const {
  const double ranks = grid.ranks();
  double value = std::pow(ranks, power) * std::pow(std::log2(ranks), logs) + (padded == 0 ? a : 0);
  for (std::size_t axis = 0; axis < grid.axes; ++axis) {
    value *= has_axis(padded, axis) ? a + 1.0 / grid.sides[axis] : 1;
  }
  return value / grid.size(divided);
}

std::string Law::text(const Grid& unit) const {
  if (is_constant()) {
    return "1";
  }
  const double factor = 1 / (*this)(unit);
  std::string words = a > 0 && padded == 0 ? fmt::format("{:.3g} + ", factor * a) : "";
  words += fmt::format("{:.4g}", factor);
  if (power != 0) {
    words += power == 1 ? " P" : " P^" + text_of_power(power);
  }
  words += logs != 0 ? " log2 P" : "";
  for (std::size_t axis = 0; axis < unit.axes; ++axis) {
    words += has_axis(padded, axis) ? fmt::format(" ({:.3g} + 1/p{})", a, axis + 1) : "";
  }
  for (std::size_t axis = 0; axis < unit.axes; ++axis) {
    words += has_axis(divided, axis) ? fmt::format(" / p{}", axis + 1) : "";
  }
  return words;
}

Fit fit_time(std::span<const Sample> samples, bool may_grow) {
  return choose_law(powers_of_ranks(samples, may_grow), samples);
}

Fit fit_size(std::span<const Sample> samples, Axes along) {
  std::vector<Candidate> candidates = powers_of_ranks(samples, /*may_grow=*/true);
  for (Candidate& candidate : candidates) {
    candidate.score += candidate.has_parameter ? 1 : 0;  // a halo is likelier
  }
  const Axes whole = samples.front().grid.whole();
  for (Axes spanned = 1; spanned <= whole; ++spanned) {
    const double penalty = 0.1 * std::popcount(spanned ^ (whole & ~along));
    for (Axes padded = 0; padded <= spanned && whole > 1; ++padded) {
      if ((padded & ~spanned) == 0) {
        candidates.push_back({{.divided = spanned & ~padded, .padded = padded}, padded != 0, penalty + 0.1});
      }
    }
  }
  return choose_law(std::move(candidates), samples);
}

}  // namespace wavescale::predict
