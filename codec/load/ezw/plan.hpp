// What all tiles of a region must agree on: the units of the transform, and where the passes stop.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <wavescale/base/matrix.hpp>
#include <wavescale/load/format.hpp>

namespace wavescale::ezw {

/// The transform sees values less their mean, scaled by a power of two to a range near 1.
class Units {
 public:
  explicit Units(const Figures& figures);

  double from_value(double value) const { return value * scale_ - centre_; }
  /// Never outside the region's range.
  double to_value(double scaled) const { return std::clamp((scaled + centre_) * inverse_, min_, max_); }
  double from_difference(double difference) const { return difference * scale_; }

 private:
  double min_;
  double max_;
  double scale_;
  double inverse_;
  double centre_;
};

/// The sizes of some coefficients. Counts and a maximum, so the order of merging does not matter.
struct Spectrum {
  double largest = 0;
  /// Under an RMSE bound, by magnitude over the tolerance: 8 bins an octave from 2^-4 up.
  std::array<std::uint64_t, 128> counts{};
};

void merge(Spectrum& spectrum, const Spectrum& more);

/// A sum of squared errors over the squared tolerance, rounded up to fixed point for the same reason.
struct SquaredError {
  static constexpr std::uint64_t one = 256;
  static constexpr std::uint64_t most = std::uint64_t{1} << 62U;

  std::uint64_t sum = 0;
};

void merge(SquaredError& error, const SquaredError& more);

/// Each owner of a tile keeps one. They all decide alike, as they are told the same.
class Plan {
 public:
  /// Zerotrees do not suit a constant region or a bound near the values' last bits. Those are coded as
  /// lossless tiles of the default scheme instead.
  static bool suits(const Settings& settings, const Figures& figures);

  Plan(const Settings& settings, const Figures& figures);

  const Units& units() const { return units_; }
  /// In the values' own units; 0 without a bound.
  double tolerance() const { return tolerance_; }
  /// Whether the bound is one on the whole region, which `accept` has to judge. Other bounds are met tile by
  /// tile, with corrections.
  bool needs_total_error() const { return on_total_; }

  Spectrum survey(MatrixView coefficients, Work& work) const;
  ZerotreeCoding choose(const Spectrum& region) const;
  /// If the error is too large, the next choice will be finer.
  bool accept(const SquaredError& region);

 private:
  double threshold_for_rmse(const Spectrum& region) const;

  Units units_;
  int passes_;
  double tolerance_;
  bool on_total_;
  std::uint64_t finite_cells_;
  /// The share of the allowed squared error to aim at. The transform is not quite orthonormal.
  double aim_ = 0.95;
  int misses_ = 0;
};

}  // namespace wavescale::ezw
