// The method for loads that mostly stay as they are, such as counts of blocks or particles. It is exact. A
// step that repeats the one before costs a fraction of a bit, and the other cells' changes are coded a bit at
// a time, with the odds learnt from the changes around them.
#pragma once

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/tile/plane.hpp>
#include <wavescale/load/work.hpp>

namespace wavescale::tile_codec {

/// About how many yes-or-no questions it would code for each cell, which is what its time goes with.
double stepwise_questions(const Plane& plane);

void encode_stepwise(Plane plane, ByteWriter& out, Work& work);

/// Takes all that is left of `in`, and fills the levels of `plane`.
void decode_stepwise(ByteReader& in, Plane& plane);

}  // namespace wavescale::tile_codec
