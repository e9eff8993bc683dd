#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

#include <wavescale/base/matrix.hpp>
#include <wavescale/load/settings.hpp>

namespace wavescale {

inline constexpr std::size_t max_archive_ranks = std::size_t{1} << 28U;
inline constexpr std::size_t max_archive_steps = std::size_t{1} << 26U;
inline constexpr std::size_t max_archive_regions = 4096;
inline constexpr std::size_t max_region_name_bytes = 1024;
inline constexpr std::size_t max_tile_cells = std::size_t{1} << 26U;
inline constexpr std::size_t max_default_tile_cells = std::size_t{1} << 20U;
inline constexpr std::size_t ezw_column_steps = 4096;

constexpr std::size_t divide_up(std::size_t count, std::size_t by) {
  return (count + by - 1) / by;
}

/// How each region is cut up. A tile is one band of ranks by one column of steps. A stripe is a run of bands,
/// and its tiles in one column are stored together as a part.
struct Layout {
  std::size_t ranks = 0;
  std::size_t steps = 0;
  TileShape tile;
  /// A power of two, so that a stripe is a subtree of the tree over bands.
  std::size_t stripe_bands = 1;

  std::size_t bands() const { return divide_up(ranks, tile.ranks); }
  std::size_t columns() const { return divide_up(steps, tile.steps); }
  std::size_t stripes() const { return divide_up(bands(), stripe_bands); }

  Interval ranks_of(std::size_t band) const { return piece(band, tile.ranks, ranks); }
  Interval steps_of(std::size_t column) const { return piece(column, tile.steps, steps); }
  Interval bands_of(std::size_t stripe) const { return piece(stripe, stripe_bands, bands()); }

  Interval bands_touching(Interval some_ranks) const { return touching(some_ranks, tile.ranks); }
  Interval columns_touching(Interval some_steps) const { return touching(some_steps, tile.steps); }
  Interval stripes_touching(Interval some_bands) const { return touching(some_bands, stripe_bands); }

 private:
  static Interval piece(std::size_t index, std::size_t size, std::size_t all) {
    return {index * size, std::min((index + 1) * size, all)};
  }
  static Interval touching(Interval items, std::size_t size) {
    return {items.begin / size, divide_up(items.end, size)};
  }
};

/// Throws InputError if the shape is empty or past the limits above.
void check_shape(std::size_t ranks, std::size_t steps);

/// Throws InputError if so many values do not fit in the available memory.
void check_memory(std::size_t ranks, std::size_t steps);

/// Throws InputError if the names are missing, repeated or past the limits above.
void check_region_names(std::span<const std::string> names);

/// Throws InputError as `check_shape` and `check_settings` do.
Layout choose_layout(std::size_t ranks, std::size_t steps, const Settings& settings);

}  // namespace wavescale
