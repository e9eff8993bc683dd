// The method for measured loads: each level is predicted from the decoded cells before it, and the residual
// is quantised and entropy-coded.
#pragma once

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/tile/allowance.hpp>
#include <wavescale/load/tile/plane.hpp>
#include <wavescale/load/tile/tile_codec.hpp>

namespace wavescale::tile_codec {

/// Returns the plane that the decoder will get.
Plane encode_predictive(const Plane& plane, Allowance allowance, Preset preset, ByteWriter& out, Work& work);

/// Takes all that is left of `in`, and fills the levels of `plane`.
void decode_predictive(ByteReader& in, Plane& plane);

}  // namespace wavescale::tile_codec
