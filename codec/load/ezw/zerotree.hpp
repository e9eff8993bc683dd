// Shapiro's embedded zerotree coder (1993), on the coefficients of one tile. Each pass halves the threshold.
// Its dominant part spends two bits on each coefficient outside a tree that has nothing new, and its
// subordinate part adds one bit to each coefficient found so far.
#pragma once

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/ezw/transform.hpp>
#include <wavescale/load/format.hpp>

namespace wavescale::ezw {

/// Leaves in `tile` the coefficients that the decoder will get.
Bytes encode_zerotrees(MatrixSpan<double> tile, const Levels& levels, const ZerotreeCoding& coding,
                       Work& work);

/// Throws InputError if the bits end early.
void decode_zerotrees(ByteView bytes, const Levels& levels, const ZerotreeCoding& coding,
                      MatrixSpan<double> tile);

}  // namespace wavescale::ezw
