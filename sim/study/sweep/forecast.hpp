#pragma once

#include <string>
#include <vector>

#include <wavescale/sweep/sweep.hpp>

namespace wavescale {

/// What checking a case tells about it.
struct Forecast {
  std::string engine;
  double memory_bytes = 0;
  /// Rough, and the same on every host, so that shards agree on who runs what.
  double seconds = 0;
  /// A digest of its platform and of the files that it reads. A result of other inputs is out of date.
  std::string inputs;
};

struct Forecasts {
  std::vector<Forecast> cases;
  /// All that the table can have.
  std::vector<std::string> columns;
};

/// Checks every case as `run` would. Throws InputError, naming the first that is wrong.
Forecasts forecast_cases(const Sweep& sweep);

}  // namespace wavescale
