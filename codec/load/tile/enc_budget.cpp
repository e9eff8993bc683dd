#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include <wavescale/load/tile/enc_budget.hpp>
#include <wavescale/load/tile/enc_kernels.hpp>

namespace wavescale {
namespace {

constexpr std::size_t rungs = std::tuple_size_v<decltype(Demand::errors)>;
constexpr double error_unit = 1.0 / 256;  ///< Of Demand::errors, in squared tolerances.
constexpr std::size_t survey_block = 8;   ///< Steps; a cache line.

constexpr std::size_t typical_cells = 9;

/// Every tile gets this much of an even share, in case its sample missed what is busy in it.
constexpr double even_part = 0.01;

std::uint64_t count_finite(MatrixView tile) {
  if (tile_codec::finite_range(tile)) {
    return tile.size();
  }
  std::uint64_t count = 0;
  for (std::size_t rank = 0; rank < tile.ranks(); ++rank) {
    count += std::ranges::count_if(tile.row(rank), [](double value) { return std::isfinite(value); });
  }
  return count;
}

/// The median of a few finite cells: of one step, or of a whole block where ranks are few.
double typical_value(MatrixView block, std::size_t step) {
  std::array<double, typical_cells> few{};
  std::size_t count = 0;
  for (std::size_t at = 0; at < few.size(); ++at) {
    const double value =
        block(at * block.ranks() / few.size(), block.ranks() < few.size() ? at % block.steps() : step);
    few[count] = value;
    count += std::isfinite(value) ? 1 : 0;
  }
  std::nth_element(few.begin(), few.begin() + count / 2, few.begin() + count);
  return few[count / 2];
}

/// Cells by the first rung at which their deviation from the step's typical value rounds to zero.
struct Histogram {
  std::array<double, rungs + 1> cells{};
  std::array<double, rungs + 1> squares{};

  void add(double deviation) {
    // A quantum whose uniform error is 4^rung hides squares of up to about 4^(rung + 1).
    const double square = std::min(deviation * deviation, 0x1p60);
    const auto octave = static_cast<int>(std::bit_cast<std::uint64_t>(square) >> 52U) - 1023;
    const auto rung = static_cast<std::size_t>(std::clamp<int>(octave / 2, 0, rungs));
    cells[rung] += 1;
    squares[rung] += square;
  }
};

Histogram sample_deviations(MatrixView tile, double tolerance, Work& work) {
  Histogram histogram;
  // A front can cross a short tile between two blocks that lie far apart.
  const std::size_t blocks = std::max((tile.steps() + 16 * survey_block - 1) / (16 * survey_block),
                                      std::min<std::size_t>(tile.steps() / survey_block, 4));
  // So tall a tile has at most 128 steps, and its blocks cover a quarter of them or more.
  const std::size_t stride = tile.ranks() > 2048 ? 3 : 1;
  for (std::size_t taken = 0; taken < blocks; ++taken) {
    const std::size_t first =
        (2 * taken + 1) * (tile.steps() - std::min(tile.steps(), survey_block)) / (2 * blocks);
    const MatrixView block =
        tile.window({0, tile.ranks()}, {first, std::min(first + survey_block, tile.steps())});
    std::array<double, survey_block> typical{};
    for (std::size_t step = 0; step < block.steps(); ++step) {
      typical[step] = step > 0 && block.ranks() < typical_cells ? typical[0] : typical_value(block, step);
    }
    for (std::size_t rank = 0; rank < block.ranks(); rank += stride) {
      for (std::size_t step = 0; step < block.steps(); ++step) {
        if (std::isfinite(block(rank, step)) && std::isfinite(typical[step])) {
          histogram.add((block(rank, step) - typical[step]) / tolerance);
        }
      }
    }
    work.samples_scanned += 4 * block.size() / stride;
  }
  return histogram;
}

}  // namespace

Demand& Demand::operator+=(const Demand& more) {
  cells += more.cells;
  for (std::size_t rung = 0; rung < rungs; ++rung) {
    // Only rungs far past the budget can reach the limit.
    errors[rung] += std::min(more.errors[rung], std::numeric_limits<std::uint64_t>::max() - errors[rung]);
  }
  return *this;
}

Demand survey_tile(MatrixView tile, const TileGoal& goal, Work& work) {
  Demand demand;
  if (goal.kind != TileGoal::Kind::rmse || !(goal.tolerance > 0) || tile.size() == 0) {
    return demand;
  }
  demand.cells = goal.all_finite ? tile.size() : count_finite(tile);
  work.samples_scanned += goal.all_finite ? 0 : tile.size();
  const Histogram histogram = sample_deviations(tile, goal.tolerance, work);
  double sampled = 0;
  for (const double cells : histogram.cells) {
    sampled += cells;
  }
  double coded = sampled;
  double hidden = 0;
  double error = 0;
  for (std::size_t rung = 0; rung < rungs; ++rung) {
    coded -= histogram.cells[rung];
    hidden += histogram.squares[rung];
    const auto uniform = static_cast<double>(std::uint64_t{1} << 2 * rung);
    error = std::max(error, sampled > 0 ? std::min((hidden + coded * uniform) / sampled, uniform) : uniform);
    demand.errors[rung] =
        static_cast<std::uint64_t>(std::min(error * static_cast<double>(demand.cells) / error_unit, 0x1p63));
  }
  return demand;
}

double tile_codec::share_of_budget(const Demand& own, const Demand& total) {
  const auto error = [](const Demand& demand, std::size_t rung) {
    return static_cast<double>(demand.errors[rung]) * error_unit;
  };
  const auto budget = static_cast<double>(total.cells);
  const auto even = static_cast<double>(own.cells);
  std::size_t rung = 1;
  while (rung + 1 < rungs && error(total, rung) < budget) {
    ++rung;
  }
  double wanted = 0;
  if (error(total, rung) <= budget) {
    // More than the tiles can use: the rest is spread evenly.
    wanted = error(own, rung) + (budget > 0 ? even * (1 - error(total, rung) / budget) : 0);
  } else {
    const double part = (budget - error(total, rung - 1)) / (error(total, rung) - error(total, rung - 1));
    wanted = (1 - part) * error(own, rung - 1) + part * error(own, rung);
  }
  return ((1 - even_part) * wanted + even_part * even) * (1 - 1e-9);
}

}  // namespace wavescale
