// The predictor's arithmetic. Every lane works alone, with exactly rounded operations in a fixed order, so
// all instruction sets give the same bits.
#pragma once

#include <wavescale/load/tile/predictor.hpp>

namespace wavescale::tile_codec {

void predict_lanes(const Predictor::Lanes& lanes, float* features, std::size_t stride);
void learn_lanes(const Predictor::Lanes& lanes, const std::int32_t* residuals, std::int32_t quantum);

}  // namespace wavescale::tile_codec
