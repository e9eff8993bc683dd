#include <cmath>
#include <limits>
#include <type_traits>

#include <catch2/catch.hpp>

#include <wavescale/load/tile/enc_budget.hpp>
#include <wavescale/load/tile/enc_steering.hpp>

#include "tiles.hpp"

namespace wavescale::test {

static_assert(std::is_trivially_copyable_v<Demand> && sizeof(Demand) <= 256);

TEST_CASE("the encoder lands just under an RMSE") {
  const Preset preset = GENERATE(from_range(all_presets));
  const double tolerance = GENERATE(3e-2, 1e-3, 1e-9);
  CAPTURE(preset, tolerance);
  const double used = round_trip(timings(96, 128), {Kind::rmse, tolerance, preset}, 48).used;
  CHECK(used <= 1);
  CHECK(used > 0.96);
}

TEST_CASE("busy tiles get the budget that idle tiles cannot use") {
  const double idle_noise = GENERATE(0.0, 1e-5);
  const Matrix matrix = matrix_of(512, 64, [&](double rank, double, Random& random) {
    return 1 + (rank < 32 ? 0.2 : idle_noise) * random.normal();
  });
  const RoundTrip trip = round_trip(matrix, {Kind::rmse, 1e-3}, 32);
  CHECK(trip.used <= 1);
  CHECK(trip.used > 0.97);
  // With 16 times the mean square, a scalar quantiser needs log2(0.2 / 0.004) + 0.25 = 5.9 bits, not 7.9.
  CHECK(8 * static_cast<double>(trip.tiles[0].size()) / (32 * 64) < 6.6);
}

TEST_CASE("missing cells add nothing to the budget") {
  Matrix matrix = timings(128, 64);
  for (std::size_t rank = 0; rank < 128; rank += 2) {
    std::ranges::fill(matrix.row(rank), std::numeric_limits<double>::quiet_NaN());
  }
  const double used = round_trip(matrix, {Kind::rmse, 1e-3}, 64).used;
  CHECK(used <= 1);
  CHECK(used > 0.95);
}

TEST_CASE("shares add up to just under the budget") {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    std::vector<Demand> demands;
    Demand total;
    Work work;
    for (auto left = 1 + random.below(12); left > 0; --left) {
      const double noise = std::pow(10, 8 * random.uniform() - 5);
      const Matrix tile = matrix_of(1 + random.below(20), 1 + random.below(20),
                                    [&](double, double, Random& cells) { return noise * cells.normal(); });
      total += demands.emplace_back(survey_tile(tile, {Kind::rmse, 1}, work));
    }
    double sum = 0;
    for (const Demand& demand : demands) {
      sum += tile_codec::share_of_budget(demand, total);
    }
    REQUIRE(sum <= static_cast<double>(total.cells));
    REQUIRE(sum > 0.999 * static_cast<double>(total.cells));
  }
}

TEST_CASE("a plan that expects no error of the last diagonals leaves them some budget") {
  // Each diagonal has one cell and an even share of 10,000. Noise of twice that hides under any large
  // quantum.
  constexpr std::size_t diagonals = 400;
  constexpr double budget = 1e4 * diagonals;
  const auto error_at = [](double quantum) { return std::min((quantum * quantum - 1) / 12, 2e4); };
  std::vector<double> plan(diagonals, 1);
  std::fill_n(plan.begin(), diagonals / 4, 3e4);
  tile_codec::Steering steering(budget, plan, {.quantum = 2000, .exponent = 0.7}, 1 << 20);
  double spent = 0;
  std::int32_t finest = steering.quantum();
  for (std::size_t done = 0; done < diagonals;) {
    const std::int32_t quantum = steering.quantum();
    if (steering.accept(error_at(quantum))) {
      spent += error_at(quantum);
      finest = std::min(finest, quantum);
      ++done;
    }
  }
  CHECK(spent <= budget);
  CHECK(finest > std::sqrt(12 * 1e4) / 4);  // within two bits of spending evenly
}

TEST_CASE("tiles are a few megabytes at most, and as high as asked") {
  for (const std::size_t ranks : {1, 7, 1000, 1025, 4'000'000}) {
    for (const std::size_t steps : {1, 32, 500, 1'000'000}) {
      for (const std::size_t rows : {0, 1, 32, 16384}) {
        const TileShape shape = choose_tile_shape(ranks, steps, rows, Preset::standard);
        CHECK((rows == 0 ? shape.ranks <= std::min<std::size_t>(ranks, steps < 32 ? 4096 : 1024)
                         : shape.ranks == std::min(rows, ranks)));
        CHECK(shape.steps <= steps);
        CHECK(shape.ranks * shape.steps > 0);
        CHECK(shape.ranks * shape.steps * sizeof(double) <= 4 << 20);
      }
    }
  }
}

}  // namespace wavescale::test
