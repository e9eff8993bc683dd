#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace wavescale {

/// The place of a point on a Hilbert curve through a cube with 2^bits points a side. bits * axes is at
/// most 64. The points of any aligned smaller cube are consecutive, and share their leading digits.
std::uint64_t hilbert_index(std::span<const std::uint32_t> point, unsigned bits);

/// The cells of a box, numbered with the first axis fastest, in the order in which a Hilbert curve meets
/// them.
std::vector<int> hilbert_order(std::span<const int> sides);

}  // namespace wavescale
