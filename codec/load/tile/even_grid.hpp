// EvenGrid's two conversions for a whole row, with the same results as its own.
#pragma once

#include <cstdint>
#include <span>

#include <wavescale/load/tile/grid.hpp>

namespace wavescale::tile_codec {

void to_levels(const EvenGrid& grid, std::span<const double> values, std::span<std::int32_t> levels);
void to_values(const EvenGrid& grid, std::span<const std::int32_t> levels, std::span<double> values);

}  // namespace wavescale::tile_codec
