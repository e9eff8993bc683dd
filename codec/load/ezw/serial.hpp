#pragma once

#include <vector>

#include <wavescale/load/format.hpp>
#include <wavescale/load/tile_grid.hpp>

namespace wavescale::ezw {

/// Codes every tile of a region that `Plan::suits`, and notes the coding in the region's header.
std::vector<Bytes> encode_tiles(TileGrid& grid, const Settings& settings, RegionHeader& region);

}  // namespace wavescale::ezw
