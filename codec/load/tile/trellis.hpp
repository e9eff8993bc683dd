// Trellis-coded quantisation, for the best preset. Along a diagonal, the parities of the residuals so far
// choose between two quantisers that lie half a quantum apart. Searching among those paths gives less error
// for the same bits than rounding each cell alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace wavescale::tile_codec {

constexpr unsigned trellis_states = 8;

/// The state at a diagonal's first cell is 0.
inline unsigned next_trellis_state(unsigned state, std::int32_t residual) {
  constexpr std::array<std::array<std::uint8_t, 2>, trellis_states> next{
      {{0, 2}, {5, 7}, {1, 3}, {6, 4}, {2, 0}, {4, 6}, {3, 1}, {7, 5}}};
  return next[state][static_cast<unsigned>(residual) % 2];
}

/// Even states reach the even multiples of half a quantum; odd states the odd ones, and zero.
inline std::int32_t half_quanta(unsigned state, std::int32_t residual) {
  const std::int32_t towards_zero = state % 2 == 1 ? std::clamp(residual, -1, 1) : 0;
  return static_cast<std::int32_t>(2 * std::int64_t{residual} - towards_zero);
}

/// Turns a diagonal's residuals into half quanta.
inline void follow_trellis(std::span<std::int32_t> residuals) {
  unsigned state = 0;
  for (std::int32_t& residual : residuals) {
    const unsigned next = next_trellis_state(state, residual);
    residual = half_quanta(state, residual);
    state = next;
  }
}

}  // namespace wavescale::tile_codec
