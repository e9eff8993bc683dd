// Measures the seconds for each unit of Work on this machine, which codec/load/work_cost.hpp keeps for the
// reference core. It times the serial encoder on many shapes and bounds, and fits the three costs by least
// squares on the relative error, none of them negative.
#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <vector>

#include <fmt/core.h>

#include <wavescale/load/compress.hpp>
#include <wavescale/load/work_cost.hpp>

#include "samples.hpp"

using namespace wavescale;

namespace {

constexpr int repeats = 9;

struct Timing {
  Work work;
  double seconds = HUGE_VAL;

  /// What the cost predicts, over what was measured.
  double ratio(const WorkCost& cost) const { return cost.seconds(work) / seconds; }
};

Timing time_encoder(const Matrix& matrix, const Settings& settings) {
  Timing timing;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    timing.work = {};
    const std::clock_t start = std::clock();
    compress(matrix, settings, 1, &timing.work);
    timing.seconds = std::min(timing.seconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return timing;
}

std::vector<Timing> time_cases(std::span<const Matrix> matrices, Settings settings) {
  using enum Bound::Kind;
  std::vector<Timing> timings;
  for (const Matrix& matrix : matrices) {
    for (const Bound bound : {Bound{nrmse, 1e-2}, {nrmse, 1e-3}, {max_error, 1e-2}, {max_error, 1e-4}}) {
      settings.bound = bound;
      timings.push_back(time_encoder(matrix, settings));
    }
    timings.push_back(
        time_encoder(matrix, settings.scheme == Scheme::ezw
                                 ? Settings{.bound = {none}, .scheme = Scheme::ezw, .passes = 5}
                                 : Settings{.bound = {rel_error, 1e-2}, .preset = settings.preset}));
  }
  return timings;
}

/// Coordinate descent, which is simple and keeps each cost at or above zero.
WorkCost fit(std::span<const Timing> timings) {
  WorkCost cost;
  for (int sweep = 0; sweep < 100000; ++sweep) {
    for (const auto term : {&WorkCost::scan_s, &WorkCost::transform_s, &WorkCost::symbol_s}) {
      WorkCost unit;
      unit.*term = 1;
      double pull = 0;
      double weight = 0;
      for (const Timing& timing : timings) {
        pull += timing.ratio(unit) * (1 - timing.ratio(cost));
        weight += timing.ratio(unit) * timing.ratio(unit);
      }
      cost.*term = weight == 0 ? 0 : std::max(0.0, cost.*term + pull / weight);
    }
  }
  return cost;
}

double rms_error(std::span<const Timing> timings, const WorkCost& cost) {
  double squares = 0;
  for (const Timing& timing : timings) {
    squares += std::pow(timing.ratio(cost) - 1, 2);
  }
  return std::sqrt(squares / static_cast<double>(timings.size()));
}

}  // namespace

int main() {
  const std::array matrices{test::timings(8192, 32), test::timings(2048, 128), test::timings(256, 1024),
                            test::counts(8192, 32), test::counts(512, 512)};
  fmt::print(
      "Nanoseconds for each unit of work, and the RMS relative error of the fitted and the built-in costs\n");
  fmt::print("{:8} {:8} {:>8} {:>10} {:>8} {:>8} {:>9}\n", "scheme", "preset", "scan", "transform", "symbol",
             "fitted", "built in");
  for (const Settings& settings :
       {Settings{.preset = Preset::fast}, {}, {.preset = Preset::best}, {.scheme = Scheme::ezw}}) {
    const std::vector<Timing> timings = time_cases(matrices, settings);
    const WorkCost cost = fit(timings);
    fmt::print("{:8} {:8} {:8.2f} {:10.2f} {:8.2f} {:7.0f}% {:8.0f}%\n", name_of(settings.scheme),
               name_of(settings.preset), 1e9 * cost.scan_s, 1e9 * cost.transform_s, 1e9 * cost.symbol_s,
               100 * rms_error(timings, cost), 100 * rms_error(timings, reference_cost(settings)));
  }
}
