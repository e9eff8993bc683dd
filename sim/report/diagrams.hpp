// Pictures of what a replay shows.
#pragma once

#include <string>
#include <vector>

#include <wavescale/base/matrix.hpp>

namespace wavescale::report {

/// A row for each of some ranks, along seconds.
struct Timeline {
  struct Kind {
    std::string name;
    /// Waits are drawn in greys.
    bool is_wait = false;
  };
  struct Slice {
    int rank = 0;
    double began = 0;
    double ended = 0;
    std::size_t kind = 0;
  };

  std::string title;
  std::string caption;
  Interval ranks;
  std::vector<Kind> kinds;
  std::vector<Slice> slices;
  /// A line through them.
  std::vector<Slice> path;
};

/// Seconds that each row of ranks waits for each column.
struct WaitMap {
  std::string title;
  std::string caption;
  std::size_t ranks = 0;
  std::size_t ranks_a_row = 1;
  Matrix seconds;
};

}  // namespace wavescale::report
