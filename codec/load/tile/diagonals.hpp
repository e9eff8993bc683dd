// The order in which the predictive and the smooth method visit a plane.
#pragma once

#include <algorithm>
#include <cstdint>

#include <wavescale/load/tile/plane.hpp>

namespace wavescale::tile_codec {

/// The cells with rank + step = index, by rising rank. None depends on another, so they fill SIMD lanes.
struct Diagonal {
  std::size_t index = 0;
  std::size_t first_rank = 0;
  std::size_t size = 1;
  std::size_t offset = 0;  ///< The cells in the diagonals before it.
};

/// Starting from `Diagonal{}`. Past the last one, the size is 0.
inline Diagonal next_diagonal(const Diagonal& diagonal, const PlaneShape& shape) {
  const std::size_t index = diagonal.index + 1;
  const std::size_t first = index < shape.steps ? 0 : index - shape.steps + 1;
  return {index, first, std::min(index + 1, shape.ranks) - first, diagonal.offset + diagonal.size};
}

inline std::size_t diagonal_count(const PlaneShape& shape) {
  return shape.ranks + shape.steps - 1;
}

/// Elements in an array that can hold any diagonal.
inline std::size_t diagonal_room(const PlaneShape& shape) {
  return std::min(shape.ranks, shape.steps) + max_lanes;
}

/// A plane's levels diagonal after diagonal, with max_lanes to spare.
struct SkewedPlane : PlaneShape {
  Scratch<std::int32_t> levels = Scratch<std::int32_t>(size() + max_lanes);
};

SkewedPlane skew(const Plane& plane);
void unskew(const SkewedPlane& skewed, Plane& plane);

}  // namespace wavescale::tile_codec
