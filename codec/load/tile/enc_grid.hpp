// The quantising stage: which grid suits a tile and a bound, and the tile on it. All cells are finite.
#pragma once

#include <cstdint>
#include <optional>

#include <wavescale/base/matrix.hpp>
#include <wavescale/load/tile/grid.hpp>

namespace wavescale::tile_codec {

/// A grid on which any level within quantum / 2 of a cell's own meets a bound. The quantum is odd.
struct BoundedGrid {
  Grid grid;
  std::int32_t quantum = 1;
};

/// With `fine`, the quantum is large where it can be, so that predictions can fall between its multiples.
/// Nothing if the bound is too near the values' last bit.
std::optional<BoundedGrid> absolute_grid(MatrixView tile, Range range, double tolerance, bool fine);
std::optional<BoundedGrid> relative_grid(MatrixView tile, Range range, double tolerance, bool fine);

/// The coarsest grid found that holds every cell bit for bit.
Grid exact_grid(MatrixView tile, Range range);

/// The distance between neighbouring values of the exact grid around `value`, judged from a few cells.
double exact_spacing(MatrixView tile, double value);

Gridded place_on_grid(MatrixView tile, Range range, Grid grid);

}  // namespace wavescale::tile_codec
