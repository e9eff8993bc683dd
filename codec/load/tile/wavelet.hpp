// The CDF 9/7 wavelet along one axis of a tile, repeated on the smooth half down to a single coefficient. It
// is scaled to be nearly orthonormal, and mirrors at the edges. Coefficients are ordered from coarse to fine.
#pragma once

#include <cstdint>

#include <wavescale/base/matrix.hpp>

namespace wavescale::tile_codec {

enum class Axis : std::uint8_t { ranks, steps };

void forward_wavelet(MatrixSpan<float> values, Axis axis);
void inverse_wavelet(MatrixSpan<float> values, Axis axis);

}  // namespace wavescale::tile_codec
