#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <wavescale/base/matrix.hpp>

namespace wavescale::tile_codec {

/// Levels are below this, so that a difference of two, or a level plus a step, fits 32 bits.
constexpr unsigned level_bits = 30;

/// A tile as whole numbers from 0 to `top`, rank after rank.
struct Plane {
  std::size_t ranks = 0;
  std::size_t steps = 0;
  std::int32_t top = 0;
  std::vector<std::int32_t> levels = std::vector<std::int32_t>(ranks * steps);

  std::size_t size() const { return levels.size(); }
  std::int32_t& operator()(std::size_t rank, std::size_t step) { return levels[rank * steps + step]; }
  std::int32_t operator()(std::size_t rank, std::size_t step) const { return levels[rank * steps + step]; }
  std::span<std::int32_t> row(std::size_t rank) { return std::span(levels).subspan(rank * steps, steps); }
  std::span<const std::int32_t> row(std::size_t rank) const {
    return std::span(levels).subspan(rank * steps, steps);
  }
};

/// Floats in the widest vector that the kernels use. Their arrays have this many spare elements at the end.
constexpr std::size_t max_lanes = 16;

/// The cells with rank + step = index, by rising rank. None depends on another, so they fill SIMD lanes.
struct Diagonal {
  std::size_t index = 0;
  std::size_t first_rank = 0;
  std::size_t size = 0;
};

inline std::size_t diagonal_count(const Plane& plane) {
  return plane.ranks + plane.steps - 1;
}

inline Diagonal diagonal_of(const Plane& plane, std::size_t index) {
  const std::size_t first = index < plane.steps ? 0 : index - plane.steps + 1;
  return {index, first, std::min(index + 1, plane.ranks) - first};
}

/// Elements in an array that can hold any diagonal.
inline std::size_t diagonal_room(const Plane& plane) {
  return std::min(plane.ranks, plane.steps) + max_lanes;
}

inline void load_diagonal(const Plane& plane, const Diagonal& diagonal, std::int32_t* levels) {
  const std::size_t stride = plane.steps - 1;
  const std::int32_t* first = &plane.levels[diagonal.first_rank * stride + diagonal.index];
  for (std::size_t cell = 0; cell < diagonal.size; ++cell) {
    levels[cell] = first[cell * stride];
  }
}

inline void store_diagonal(const std::int32_t* levels, const Diagonal& diagonal, Plane& plane) {
  const std::size_t stride = plane.steps - 1;
  std::int32_t* first = &plane.levels[diagonal.first_rank * stride + diagonal.index];
  for (std::size_t cell = 0; cell < diagonal.size; ++cell) {
    first[cell * stride] = levels[cell];
  }
}

}  // namespace wavescale::tile_codec
