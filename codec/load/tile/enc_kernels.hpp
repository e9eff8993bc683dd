// The encoder's inner loops. Sums use 16 partial sums whatever the vector's width, so that every instruction
// set makes the same choices.
#pragma once

#include <cstdint>
#include <optional>

#include <wavescale/base/matrix.hpp>
#include <wavescale/load/tile/grid.hpp>
#include <wavescale/load/tile/predictor.hpp>

namespace wavescale::tile_codec {

/// Nothing if a cell is not finite. A zero at either end may have either sign.
std::optional<Range> finite_range(MatrixView tile);

/// The sum of ((decoded - value) / tolerance)^2 over the values that are finite.
double squared_error(std::span<const double> values, std::span<const double> decoded, double tolerance);

/// Multiplies each row by `factors`, then adds the products of rows i and j, for j from i on, to max_lanes
/// partial sums at sums[(i * rows + j) * max_lanes]. The rows' length is a multiple of max_lanes.
void add_products(MatrixSpan<float> rows, const float* factors, float* sums);

/// One diagonal, between Predictor::predict and Predictor::learn.
struct Rounding {
  std::size_t size = 0;
  const std::int32_t* levels = nullptr;
  const Predictor* predictor = nullptr;
  std::int32_t quantum = 1;
  std::int32_t top = 0;
  std::int32_t* residuals = nullptr;
};

/// Leaves every level within quantum / 2.
void round_to_nearest(const Rounding& job);
/// Leans towards zero where the bits saved are worth the error. Returns the sum of squared errors in levels.
double round_thriftily(const Rounding& job);

}  // namespace wavescale::tile_codec
