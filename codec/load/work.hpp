#pragma once

#include <cstdint>

namespace wavescale {

/// What the codec really did. A simulator turns it into time, so that reruns are identical.
struct Work {
  /// Visits by a cheap pass: a copy, statistics, quantising, a check.
  std::uint64_t samples_scanned = 0;
  /// Samples through one level of a transform on one axis, or a predictor.
  std::uint64_t samples_transformed = 0;
  /// Symbols modelled and entropy-coded.
  std::uint64_t symbols_coded = 0;

  Work& operator+=(const Work& more) {
    samples_scanned += more.samples_scanned;
    samples_transformed += more.samples_transformed;
    symbols_coded += more.symbols_coded;
    return *this;
  }
};

}  // namespace wavescale
