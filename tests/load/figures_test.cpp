#include <algorithm>
#include <cmath>
#include <numeric>

#include <catch2/catch.hpp>

#include <wavescale/base/random.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/compress.hpp>

#include "samples.hpp"

using namespace wavescale;

namespace {

Figures figures_of(const Matrix& matrix) {
  return Archive(compress(matrix, {.bound = {Bound::Kind::nrmse, 0.3}, .rows_per_process = 4}))
      .region(0)
      .figures;
}

/// The finite cells of a window, rank after rank.
std::vector<Cell> finite_in(const Matrix& matrix, Interval ranks, Interval steps) {
  std::vector<Cell> cells;
  for (std::size_t rank = ranks.begin; rank < ranks.end; ++rank) {
    for (std::size_t step = steps.begin; step < steps.end; ++step) {
      if (std::isfinite(matrix(rank, step))) {
        cells.push_back({matrix(rank, step), rank, step});
      }
    }
  }
  return cells;
}

double sum_of(const std::vector<Cell>& cells) {
  return std::accumulate(cells.begin(), cells.end(), 0.0,
                         [](double sum, const Cell& cell) { return sum + cell.value; });
}

auto place(const Cell& cell) {
  return std::array{cell.value, static_cast<double>(cell.rank), static_cast<double>(cell.step)};
}

Approx exactly(double value) {
  return Approx(value).epsilon(1e-11);
}

void check_ranks(const Matrix& matrix, const Figures& figures) {
  std::vector<Cell> totals;
  for (std::size_t rank = 0; rank < matrix.ranks(); ++rank) {
    if (const auto cells = finite_in(matrix, {rank, rank + 1}, {0, matrix.steps()}); !cells.empty()) {
      totals.push_back({sum_of(cells), rank});
    }
  }
  const Cell busiest = std::ranges::max(totals, {}, &Cell::value);
  CHECK(figures.busiest_rank == busiest.rank);
  CHECK(figures.load_balance() ==
        exactly(sum_of(totals) / static_cast<double>(totals.size()) / busiest.value));
}

void check_steps(const Matrix& matrix, const Figures& figures, const StepSummary& summary) {
  double means = 0;
  double maxima = 0;
  std::size_t wrong = 0;
  for (std::size_t step = 0; step < matrix.steps(); ++step) {
    const auto cells = finite_in(matrix, {0, matrix.ranks()}, {step, step + 1});
    bool right = std::isnan(summary.at(step).mean);
    if (!cells.empty()) {
      const Cell slowest = std::ranges::max(cells, {}, &Cell::value);
      const double mean = sum_of(cells) / static_cast<double>(cells.size());
      means += mean;
      maxima += slowest.value;
      right = summary[step].min == std::ranges::min(cells, {}, &Cell::value).value &&
              summary[step].mean == exactly(mean) && summary[step].max == slowest.value &&
              summary[step].slowest_rank == slowest.rank;
    }
    wrong += right ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(figures.step_load_balance() == exactly(means / maxima));
  CHECK(figures.time_lost() == exactly(maxima - means));
}

}  // namespace

TEST_CASE("figures follow their definitions, whatever the bound and the tiles", "[hard-input]") {
  const std::uint64_t seed = GENERATE(range(0, 60));
  Random random(seed, 2);
  const std::size_t ranks = seed < 2 ? 5 : 4 + random.below(300);
  const std::size_t steps = seed < 2 ? 9000 : 4 + random.below(40);
  Matrix matrix = seed % 2 == 0 ? test::counts(ranks, steps, seed) : test::timings(ranks, steps, seed);
  matrix = seed % 3 == 0 ? test::with_gaps(matrix, seed) : matrix;
  Settings settings = seed < 2 ? Settings{.bound = {Bound::Kind::nrmse, 0.1}, .scheme = Scheme::ezw}
                               : test::random_settings(seed);
  settings.step_summary = true;
  CAPTURE(seed, test::describe(settings));

  const Archive archive(compress(matrix, settings));
  const Figures& figures = archive.region(0).figures;
  const auto cells = finite_in(matrix, {0, ranks}, {0, steps});
  CHECK(figures.finite_cells == cells.size());
  CHECK(figures.total() == exactly(sum_of(cells)));
  CHECK(place(figures.min) == place(std::ranges::min(cells, {}, &Cell::value)));
  CHECK(place(figures.max) == place(std::ranges::max(cells, {}, &Cell::value)));
  check_ranks(matrix, figures);
  check_steps(matrix, figures, archive.step_summary(0));
}

TEST_CASE("a moving hot spot is balanced over the run and not step by step, at any magnitude") {
  const double unit = GENERATE(1.0, 0x1p1021, 0x1p-1060);
  const Figures figures = figures_of(
      test::tabulate(16, 16, [&](double rank, double step) { return unit * (rank == step ? 5 : 1); }));
  CHECK(figures.load_balance() == 1);
  CHECK(figures.step_load_balance() == 0.25);
  CHECK(figures.time_lost() == 60 * unit);
  CHECK(figures.total() == 320 * unit);
}

TEST_CASE("huge loads of both signs cancel without overflow", "[hard-input]") {
  const Figures figures =
      figures_of(test::tabulate(16, 8, [](double rank, double) { return rank < 8 ? 0x1p1023 : -0x1p1023; }));
  CHECK(figures.total() == 0);
  CHECK(figures.load_balance() == 0);
}

TEST_CASE("a region with no load is balanced") {
  const Figures figures = figures_of(Matrix(9, 5, GENERATE(0.0, 0.1, static_cast<double>(NAN))));
  CHECK(figures.load_balance() == 1);
  CHECK(figures.step_load_balance() == 1);
  CHECK(figures.time_lost() == 0);
}
