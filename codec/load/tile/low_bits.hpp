// The low bits of indices too wide for a plane. They are noise, unless the cell repeats an earlier one, as
// idle cells do. So a cell that has the level of a recent cell first says whether it has its low bits too.
#pragma once

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/tile/grid.hpp>

namespace wavescale::tile_codec {

Bytes pack_low_bits(const Gridded& gridded);
/// Once the plane is decoded.
void unpack_low_bits(ByteView packed, Gridded& gridded);

}  // namespace wavescale::tile_codec
