// The power-law fit of Clauset, Shalizi and Newman, SIAM Review 51(4), 2009:
//
//     const Sample sample(std::move(values), Support::continuous);
//     if (const auto fit = fit_tail(sample)) {
//       use(fit->alpha, fit->xmin);
//     }
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace wavescale::intervals {

enum class Support : std::uint8_t { continuous, discrete };

/// Positive values, sorted, with each distinct one stored once.
struct Sample {
  /// Leaves out those that are not positive.
  Sample(std::vector<double> unsorted, Support kind);

  std::size_t size() const { return at_least.front(); }
  std::size_t copies(std::size_t index) const { return at_least[index] - at_least[index + 1]; }
  /// The value at this place among all of them, copies included.
  double nth(std::size_t place) const;

  Support support;
  std::vector<double> values;
  /// For each value, how many are as large or larger; and a last 0.
  std::vector<std::size_t> at_least;
};

/// The sum of (1 + k / q)^-s over k from 0, which is Hurwitz's zeta times q^s and cannot underflow. s > 1.
double scaled_zeta(double s, double q);

/// A density or a mass in proportion to x^-alpha, from xmin on.
struct TailLaw {
  TailLaw(Support kind, double exponent, double least);

  /// The chance of x or more.
  double survival(double x) const;
  double log_density(double x) const;

  Support support;
  double alpha;
  double xmin;
  /// The integral or the sum of (x / xmin)^-alpha.
  double norm;
};

struct TailFit : TailLaw {
  /// Where xmin is among the sample's values.
  std::size_t first = 0;
  /// How many are xmin or more.
  std::size_t tail = 0;
  /// Kolmogorov and Smirnov's.
  double distance = 0;
  /// The search for xmin tried every so many of the distinct values; 1 unless it ran out of its budget.
  std::size_t stride = 1;

  /// Of alpha, at this xmin.
  double standard_error() const;
};

/// About two seconds' worth of evaluations of a law.
inline constexpr std::uint64_t usual_search_budget = 150'000'000;

/// The maximum-likelihood law from the xmin at which it lies closest to the data. A tail has two distinct
/// values, and at least 50 in all, or 10 in a small sample; there is no fit if none has.
std::optional<TailFit> fit_tail(const Sample& sample, std::uint64_t budget = usual_search_budget);

}  // namespace wavescale::intervals
