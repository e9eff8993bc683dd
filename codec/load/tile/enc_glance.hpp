// What a few of a tile's cells say about the whole, before any candidate is tried on it.
#pragma once

#include <wavescale/base/matrix.hpp>
#include <wavescale/load/tile/grid.hpp>
#include <wavescale/load/work.hpp>

namespace wavescale::tile_codec {

/// The shares of cells that equal the one a step before, and the one a rank before.
struct Repeats {
  double along_steps = 0;
  double along_ranks = 0;
};

Repeats sample_repeats(MatrixView tile);

/// The mean distance of a cell from the one a step before, or from the one a rank before if that is less.
double sample_roughness(MatrixView tile);

/// The unit of an even grid on which a few ranks of the tile have an RMSE just under `error`. Both are of
/// values times the range's gain.
double rehearse_rounding(MatrixView tile, Range range, double error, Work& work);

}  // namespace wavescale::tile_codec
