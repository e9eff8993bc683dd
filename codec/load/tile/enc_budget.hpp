// Shares a region's RMSE budget among its tiles, so that all can use about the same quantum.
#pragma once

#include <wavescale/load/tile/tile_codec.hpp>

namespace wavescale::tile_codec {

/// The sum of squared errors that a tile may have, in squared tolerances. The shares of all tiles add up to
/// no more than the number of their finite cells.
double share_of_budget(const Demand& own, const Demand& total);

}  // namespace wavescale::tile_codec
