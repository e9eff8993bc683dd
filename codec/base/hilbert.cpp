#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <numeric>
#include <utility>

#include <wavescale/base/error.hpp>
#include <wavescale/base/hilbert.hpp>

namespace wavescale {

// The method is John Skilling's, "Programming the Hilbert curve", 2004.
std::uint64_t hilbert_index(std::span<const std::uint32_t> point, unsigned bits) {
  std::array<std::uint32_t, 64> storage;
  const std::span<std::uint32_t> axes = std::span(storage).first(point.size());
  std::ranges::copy(point, axes.begin());
  std::uint64_t index = 0;
  std::uint64_t parity = 0;
  for (unsigned bit = bits; bit-- > 0;) {
    // Each coarse digit reflects or swaps the axes for the finer ones; the digits then are a Gray code.
    const std::uint32_t finer = (1U << bit) - 1;
    for (std::uint32_t& axis : axes) {
      const std::uint32_t digit = (axis >> bit) & 1U;
      const std::uint32_t swapped = digit != 0 ? 0 : (axes[0] ^ axis) & finer;
      axis ^= swapped;
      axes[0] ^= digit != 0 ? finer : swapped;
      parity ^= digit;
      index = index << 1U | parity;
    }
  }
  return index;
}

std::vector<int> hilbert_order(std::span<const int> sides) {
  std::vector<unsigned> long_sides;
  std::ranges::copy_if(sides, std::back_inserter(long_sides), [](int side) { return side > 1; });
  const auto bits = static_cast<unsigned>(std::bit_width(static_cast<unsigned>(std::ranges::max(sides)) - 1));
  if (bits * long_sides.size() > 64) {
    throw InputError("a space-filling curve through {} axes of up to {} needs more than 64 bits",
                     long_sides.size(), std::ranges::max(sides));
  }
  std::vector<std::pair<std::uint64_t, int>> keyed(
      static_cast<std::size_t>(std::reduce(sides.begin(), sides.end(), 1, std::multiplies())));
  std::vector<std::uint32_t> point(long_sides.size());
  for (std::size_t cell = 0; cell < keyed.size(); ++cell) {
    keyed[cell] = {hilbert_index(point, bits), static_cast<int>(cell)};
    for (std::size_t axis = 0; axis < point.size() && ++point[axis] == long_sides[axis]; ++axis) {
      point[axis] = 0;
    }
  }
  std::ranges::sort(keyed);
  std::vector<int> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), [](const auto& entry) { return entry.second; });
  return order;
}

}  // namespace wavescale
