#pragma once

#include <cstdint>

namespace wavescale::tile_codec {

/// A tile's first byte is one of these, plus flags.
enum class Method : std::uint8_t { raw, constant, stepwise, predictive, smooth, quick };

/// The method sees the plane with its ranks and steps exchanged.
constexpr std::uint8_t transposed_flag = 0x40;
/// A list of non-finite cells follows.
constexpr std::uint8_t non_finite_flag = 0x80;

}  // namespace wavescale::tile_codec
