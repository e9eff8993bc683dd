#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include <wavescale/load/ezw/plan.hpp>
#include <wavescale/load/tile_goal.hpp>

namespace wavescale::ezw {
namespace {

/// After this many, an RMSE bound is met cell by cell.
constexpr int most_misses = 4;
/// The last threshold under a bound on each cell, in tolerances. More saves passes and costs corrections.
constexpr double pointwise_threshold = 1.25;
/// In tolerances. Below 2, to leave room for rounding.
constexpr double correction_step = 1.9;

// A double's exponent and first three bits of mantissa number its bin.
constexpr unsigned bin_shift = 49;
constexpr std::uint64_t first_bin = std::bit_cast<std::uint64_t>(0x1p-4) >> bin_shift;

double bin_edge(std::size_t bin) {
  return bin == 0 ? 0 : std::bit_cast<double>((first_bin + bin) << bin_shift);
}

}  // namespace

Units::Units(const Figures& figures)
    : min_(figures.min.value),
      max_(figures.max.value),
      scale_(figures.scale()),
      inverse_(1 / scale_),
      centre_(
          std::clamp(
              (figures.sum / static_cast<double>(std::max<std::uint64_t>(figures.finite_cells, 1))).value(),
              min_, max_) *
          scale_) {}

void merge(Spectrum& spectrum, const Spectrum& more) {
  spectrum.largest = std::max(spectrum.largest, more.largest);
  std::ranges::transform(spectrum.counts, more.counts, spectrum.counts.begin(), std::plus());
}

void merge(SquaredError& error, const SquaredError& more) {
  error.sum = std::min(error.sum + more.sum, SquaredError::most);
}

bool Plan::suits(const Settings& settings, const Figures& figures) {
  if (settings.scheme != Scheme::ezw || figures.min.value == figures.max.value) {
    return false;
  }
  const double tolerance = goal_for(settings, figures).tolerance;
  const double largest = std::max(figures.max.value, -figures.min.value);
  return settings.bound.kind == Bound::Kind::none ||
         tolerance >= std::max({0x1p-30 / figures.scale(), 0x1p-44 * largest, 0x1p-1000});
}

Plan::Plan(const Settings& settings, const Figures& figures)
    : units_(figures),
      passes_(settings.passes),
      // A tolerance far past the range would only overflow.
      tolerance_(std::min(goal_for(settings, figures).tolerance, 0x1p20 / figures.scale())),
      on_total_(settings.bound.kind == Bound::Kind::nrmse),
      finite_cells_(figures.finite_cells) {}

Spectrum Plan::survey(MatrixView coefficients, Work& work) const {
  Spectrum spectrum;
  const double per_tolerance = on_total_ ? 1 / units_.from_difference(tolerance_) : 0;
  for (std::size_t row = 0; row < coefficients.ranks(); ++row) {
    for (const double coefficient : coefficients.row(row)) {
      spectrum.largest = std::max(spectrum.largest, std::abs(coefficient));
      if (on_total_) {
        const auto bin = std::bit_cast<std::uint64_t>(std::abs(coefficient) * per_tolerance) >> bin_shift;
        ++spectrum.counts[std::clamp(bin, first_bin, first_bin + spectrum.counts.size() - 1) - first_bin];
      }
    }
  }
  work.samples_scanned += coefficients.size();
  return spectrum;
}

/// A coefficient below the threshold T is lost whole, and any other has an even error in a width of T / 2.
double Plan::threshold_for_rmse(const Spectrum& region) const {
  const double allowed = aim_ * static_cast<double>(finite_cells_);
  auto kept = static_cast<double>(std::reduce(region.counts.begin(), region.counts.end()));
  double lost = 0;
  double error = 0;
  for (std::size_t bin = 0; bin + 1 < region.counts.size(); ++bin) {
    const double low = bin_edge(bin);
    const double high = bin_edge(bin + 1);
    kept -= static_cast<double>(region.counts[bin]);
    lost += static_cast<double>(region.counts[bin]) * (low + high) * (low + high) / 4;
    const double error_at_high = lost + kept * high * high / 48;
    if (error_at_high > allowed) {
      return std::max(low + (high - low) * (allowed - error) / (error_at_high - error), bin_edge(1));
    }
    error = error_at_high;
  }
  return bin_edge(region.counts.size() - 1);
}

ZerotreeCoding Plan::choose(const Spectrum& region) const {
  if (passes_ > 0) {
    return {.threshold = std::ldexp(1.0, std::ilogb(region.largest) + 1 - passes_), .passes = passes_};
  }
  const double tolerance = units_.from_difference(tolerance_);
  const double threshold = tolerance * (on_total_ ? threshold_for_rmse(region) : pointwise_threshold);
  return {.threshold = threshold,
          .correction_step = on_total_ ? 0 : correction_step * tolerance,
          .passes = region.largest < threshold ? 0 : std::ilogb(region.largest / threshold) + 1};
}

bool Plan::accept(const SquaredError& region) {
  const std::uint64_t allowed = finite_cells_ * SquaredError::one;
  if (region.sum <= allowed) {
    return true;
  }
  ++misses_;
  aim_ *= (1 - 0.02 * misses_ * misses_) * static_cast<double>(allowed) / static_cast<double>(region.sum);
  on_total_ = misses_ < most_misses;
  return false;
}

}  // namespace wavescale::ezw
