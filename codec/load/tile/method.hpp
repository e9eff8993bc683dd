#pragma once

#include <cstdint>

namespace wavescale::tile_codec {

/// A tile's first byte.
enum class Method : std::uint8_t { raw, constant, stepwise, predictive, smooth, quick };

/// Added to it when a list of non-finite cells follows.
constexpr std::uint8_t non_finite_flag = 0x80;

}  // namespace wavescale::tile_codec
