#pragma once

#include <array>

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

/// Each of these has costs of its own: a preset of the default scheme, or "ezw".
inline std::string_view coder_name(const Settings& settings) {
  return settings.scheme == Scheme::ezw ? name_of(settings.scheme) : name_of(settings.preset);
}

/// The costs on the reference core, as `./dev bench work` fits them. docs/benchmarks.md has the method and
/// the hardware.
constexpr WorkCost reference_cost(const Settings& settings) {
  constexpr WorkCost zerotrees{0.75e-9, 2.6e-9, 6.7e-9};
  constexpr std::array<WorkCost, 3> by_preset{
      {{0.48e-9, 0, 5.2e-9}, {0.32e-9, 7.0e-9, 5.8e-9}, {0.48e-9, 7.9e-9, 4.4e-9}}};
  return settings.scheme == Scheme::ezw ? zerotrees : by_preset.at(static_cast<std::size_t>(settings.preset));
}

}  // namespace wavescale
