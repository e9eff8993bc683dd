// Matrices to code, and a judge of the result that shares nothing with the encoder's own check.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include <wavescale/base/matrix.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/load/tile/tile_codec.hpp>

namespace wavescale::test {

using Kind = TileGoal::Kind;

inline constexpr std::array all_presets{Preset::fast, Preset::standard, Preset::best};
inline constexpr std::array all_kinds{Kind::lossless, Kind::rmse, Kind::absolute, Kind::relative};

/// cell(rank, step, random)
Matrix matrix_of(std::size_t ranks, std::size_t steps,
                 const std::function<double(double, double, Random&)>& cell);

/// Around 1: ranks that differ, every fourth step dearer, and 2% noise.
Matrix timings(std::size_t ranks, std::size_t steps);
/// Whole numbers that change in every eighth step.
Matrix counts(std::size_t ranks, std::size_t steps);
/// A moving bump from 1 to 5, without noise.
Matrix bump(std::size_t ranks, std::size_t steps);

struct RoundTrip {
  std::vector<Bytes> tiles;
  std::size_t bytes = 0;
  Matrix decoded;
  /// The error over the goal's tolerance. Infinite if a cell that has to be exact is not, or one leaves the
  /// range.
  double used = 0;

  double bits_per_cell() const {
    return 8 * static_cast<double>(bytes) / static_cast<double>(decoded.size());
  }
};

/// In tiles of `height` ranks and all steps; by default, one.
RoundTrip round_trip(const Matrix& matrix, const TileGoal& goal, std::size_t height = 0);

}  // namespace wavescale::test
