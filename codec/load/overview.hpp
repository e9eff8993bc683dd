#pragma once

#include <cstddef>
#include <vector>

#include <wavescale/base/matrix.hpp>
#include <wavescale/load/figures.hpp>

namespace wavescale {

/// Averages a stream of rows over square boxes. A box without a finite cell gives NaN.
class Overview {
 public:
  Overview(std::size_t ranks, std::size_t steps, std::size_t box_side);

  /// Returns the rows of the overview that these rows complete.
  Matrix add(MatrixView rows);

 private:
  struct Box {
    Sum sum;
    std::size_t finite_cells = 0;
  };

  std::size_t ranks_;
  std::size_t side_;
  std::size_t ranks_seen_ = 0;
  std::vector<Box> boxes_;
};

}  // namespace wavescale
