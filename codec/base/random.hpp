#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace wavescale {

/// SplitMix64. Eight bytes of state suit a stream for each of a million ranks, and unlike the standard
/// library's distributions these give the same numbers with every compiler.
class Random {
 public:
  /// Different keys, such as a seed, a rank and a step, give independent streams.
  template <typename... Keys>
  explicit Random(Keys... keys) {
    ((state_ = next() ^ static_cast<std::uint64_t>(keys)), ...);
  }

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31U);
  }

  /// In [0, bound).
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }
  /// Mean 1.
  double exponential() { return -std::log(1 - uniform()); }
  /// Mean 0, standard deviation 1.
  double normal() {
    const double radius = std::sqrt(2 * exponential());
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace wavescale
