#pragma once

#include <wavescale/load/settings.hpp>
#include <wavescale/load/work.hpp>

namespace wavescale {

/// Seconds for each unit of Work on one core.
struct WorkCost {
  double scan_s = 0;
  double transform_s = 0;
  double symbol_s = 0;

  double seconds(const Work& work) const {
    return scan_s * static_cast<double>(work.samples_scanned) +
           transform_s * static_cast<double>(work.samples_transformed) +
           symbol_s * static_cast<double>(work.symbols_coded);
  }

  /// On a core that takes `factor` times as long.
  WorkCost slowed(double factor) const { return {scan_s * factor, transform_s * factor, symbol_s * factor}; }
};

/// The costs on the reference core, an AMD EPYC of the Zen 4 generation.
constexpr WorkCost reference_cost(const Settings& settings) {
  return settings.scheme == Scheme::ezw ? WorkCost{1e-9, 1e-9, 1e-8} : WorkCost{1e-9, 1e-9, 1e-8};
}

}  // namespace wavescale
