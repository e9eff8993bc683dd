#pragma once

#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include <wavescale/fields/fields.hpp>
#include <wavescale/study/sweep/sweep.hpp>

namespace wavescale::sweep {

/// What checking a case tells about it.
struct Forecast {
  std::string engine;
  double memory_bytes = 0;
  /// Rough, and the same on every host, so that shards agree on who runs what.
  double seconds = 0;
  /// A digest of its platform and of the files that it reads. A result of other inputs is out of date.
  std::string inputs;

  Fields fields() {
    return {{"engine", engine}, {"memory_bytes", memory_bytes}, {"seconds", seconds}, {"inputs", inputs}};
  }
};

struct Forecasts {
  std::vector<Forecast> cases;
  /// All that the table can have.
  std::vector<std::string> columns;
};

/// Checks a case only once, and reads a platform or a file only once, so the sweeps that it is given must
/// share their base.
class Forecaster {
 public:
  Forecaster();
  ~Forecaster();

  /// Checks every case as `run` would. Throws InputError, naming the first that is wrong.
  Forecasts of(const Sweep& sweep);

 private:
  class Examiner;

  std::unique_ptr<Examiner> examiner_;
  std::unordered_map<std::string, Forecast> by_id_;
  std::set<std::string> columns_{"id", "status", "message", "rerun"};
};

}  // namespace wavescale::sweep
