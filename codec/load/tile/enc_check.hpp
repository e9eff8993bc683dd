// Measures decoded values against a goal.
#pragma once

#include <span>

#include <wavescale/load/tile/grid.hpp>
#include <wavescale/load/tile/tile_codec.hpp>

namespace wavescale::tile_codec {

/// The measure that a tile has to keep within its allowance. For an RMSE it is the sum of squared errors, in
/// squared tolerances. For the other goals it is the number of cells that miss them, of which none is
/// allowed. Cells that are not finite add nothing.
double excess_of(MatrixView tile, const TileGoal& goal, const Gridded& gridded, const Plane& decoded,
                 Work& work);

/// The same, if every cell decodes to `value`.
double excess_of(MatrixView tile, const TileGoal& goal, double value, Work& work);

}  // namespace wavescale::tile_codec
