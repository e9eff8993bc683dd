#include <algorithm>
#include <cmath>

#include <wavescale/load/tile/enc_check.hpp>
#include <wavescale/load/tile/enc_glance.hpp>
#include <wavescale/load/tile/enc_grid.hpp>
#include <wavescale/load/tile/enc_steering.hpp>

namespace wavescale::tile_codec {

Repeats sample_repeats(MatrixView tile) {
  Repeats repeats;
  double seen = 0;
  const std::size_t stride = tile.ranks() / 8 | 1U;
  for (std::size_t rank = stride / 2; rank < tile.ranks(); rank += stride) {
    // Of long ranks, some stretches.
    for (std::size_t first = 0; first < tile.steps(); first += tile.steps() > 4096 ? 1024 : 64) {
      const std::size_t end = std::min(first + 64, tile.steps());
      for (std::size_t step = first; step < end; ++step) {
        repeats.along_steps += step > 0 && tile(rank, step) == tile(rank, step - 1) ? 1 : 0;
        repeats.along_ranks += rank > 0 && tile(rank, step) == tile(rank - 1, step) ? 1 : 0;
      }
      seen += static_cast<double>(end - first);
    }
  }
  return {repeats.along_steps / seen, repeats.along_ranks / seen};
}

double sample_roughness(MatrixView tile) {
  double along_steps = 0;
  double along_ranks = 0;
  double seen = 0;
  for (std::size_t rank = 1; rank < tile.ranks(); rank += tile.ranks() / 8 | 1U) {
    for (std::size_t step = 1; step < tile.steps(); step += tile.steps() / 4096 | 1U, ++seen) {
      along_steps += std::abs(tile(rank, step) - tile(rank, step - 1));
      along_ranks += std::abs(tile(rank, step) - tile(rank - 1, step));
    }
  }
  return seen > 0 ? std::min(along_steps, along_ranks) / seen : HUGE_VAL;
}

double rehearse_rounding(MatrixView tile, Range range, double error, Work& work) {
  constexpr std::size_t cells = 8192;
  QuantumSearch search(std::sqrt(11.8) * error, 0.04);
  if (tile.size() < 2 * cells) {
    return search.next();
  }
  const std::size_t stride = std::min(tile.size() / cells, tile.ranks() / 8) | 1U;
  const std::size_t ranks = tile.ranks() / stride;
  const std::size_t steps = std::min(tile.steps(), 2 * cells / ranks + 1);
  const MatrixView few(&tile(stride / 2, (tile.steps() - steps) / 2), ranks, steps, stride * tile.stride());
  const TileGoal goal{TileGoal::Kind::rmse, error / range.gain()};
  for (int tries = 0; tries < 6 && !search.settled(); ++tries) {
    const Gridded gridded = place_on_grid(few, range, EvenGrid{range, std::max(search.next(), error)});
    search.learn(excess_of(few, goal, gridded, gridded.plane, work) / static_cast<double>(few.size()));
  }
  return search.next();
}

}  // namespace wavescale::tile_codec
