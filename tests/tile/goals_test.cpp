#include <bit>
#include <cmath>
#include <limits>

#include <catch2/catch.hpp>

#include "tiles.hpp"

namespace wavescale::test {
namespace {

using Limits = std::numeric_limits<double>;

/// Checks every goal and preset. Absolute tolerances are `tolerance` times `scale`.
void check_all_goals(const Matrix& matrix, double tolerance, double scale = 1) {
  for (const Preset preset : all_presets) {
    for (const Kind kind : all_kinds) {
      CAPTURE(preset, kind, tolerance, matrix.ranks(), matrix.steps());
      const RoundTrip trip =
          round_trip(matrix, {kind, kind == Kind::relative ? tolerance : tolerance * scale, preset});
      CHECK(trip.used <= 1);
      CHECK(trip.bytes <= matrix.values().size_bytes() + 1);
    }
  }
}

double awkward_value(Random& random) {
  constexpr std::array values{0.0,
                              -0.0,
                              Limits::denorm_min(),
                              -Limits::min(),
                              Limits::max(),
                              -Limits::max(),
                              Limits::infinity(),
                              -Limits::infinity(),
                              Limits::quiet_NaN(),
                              1e6,
                              -1.0};
  return values[random.below(values.size())];
}

Matrix random_matrix(Random& random, double scale) {
  const std::size_t ranks = 1 + random.below(random.below(3) == 0 ? 4 : 50);
  const std::size_t steps = 1 + random.below(random.below(3) == 0 ? 4 : 70);
  Matrix matrix = std::array{timings, counts, bump}[random.below(3)](ranks, steps);
  const double offset = std::array{0.0, 0.0, -1.5, 1e9}[random.below(4)];
  const bool floats = random.below(4) == 0 && scale < 1e20;
  for (double& value : matrix.values()) {
    value = (value + offset) * scale;
    value = floats ? static_cast<float>(value) : value;
  }
  for (auto left = random.below(2) * random.below(6); left > 0; --left) {
    matrix.values()[random.below(matrix.size())] = awkward_value(random);
  }
  return matrix;
}

}  // namespace

TEST_CASE("any matrix meets any goal, in tiles of any height") {
  for (int seed = 0; seed < 2500; ++seed) {
    Random random(seed);
    const double scale = std::array{1.0, 1.0, 1e-6, 1e-300, 1e-318, 1e298}[random.below(6)];
    const Matrix matrix = random_matrix(random, scale);
    TileGoal goal{all_kinds[random.below(4)], std::pow(10, 1 - random.uniform() * (seed % 2 == 0 ? 5 : 19)),
                  all_presets[random.below(5) / 2]};
    goal.tolerance *= goal.kind == Kind::relative ? 1 : scale;
    const RoundTrip trip = round_trip(matrix, goal, random.below(2) * random.below(20));
    CAPTURE(seed, goal.kind, goal.tolerance, goal.preset);
    REQUIRE(trip.used <= 1);
    REQUIRE(trip.bytes <= matrix.values().size_bytes() + trip.tiles.size());
  }
}

TEST_CASE("a constant tile is exact in nine bytes") {
  for (const double value : {0.0, -0.0, 0.1, -Limits::max(), Limits::denorm_min()}) {
    for (const Kind kind : all_kinds) {
      const RoundTrip trip = round_trip(Matrix(40, 50, value), {kind, 1e-3});
      CHECK(trip.bytes == 9);
      CHECK(std::bit_cast<std::uint64_t>(trip.decoded(39, 49)) == std::bit_cast<std::uint64_t>(value));
    }
  }
}

TEST_CASE("thin and odd shapes meet their goals") {
  for (const auto& [ranks, steps] : {TileShape{1, 1}, {1, 1500}, {1500, 1}, {3, 1000}, {16, 17}, {17, 17}}) {
    check_all_goals(timings(ranks, steps), 1e-3);
  }
}

TEST_CASE("floats meet a bound near their last bit, also once they are rounded to floats again",
          "[hard-input]") {
  const Matrix matrix = matrix_of(40, 60, [](double, double, Random& random) {
    return static_cast<float>(116.32 + 0.01 * random.normal());
  });
  check_all_goals(matrix, 1e-5);
  const Matrix decoded = round_trip(matrix, {Kind::absolute, 1e-5}).decoded;
  for (std::size_t cell = 0; cell < matrix.size(); ++cell) {
    REQUIRE(std::abs(static_cast<float>(decoded.values()[cell]) - matrix.values()[cell]) <= 1e-5);
  }
}

TEST_CASE("a tighter bound never costs more than exactness, and below the last bit it is exact") {
  Matrix matrix = timings(40, 60);
  const bool floats = GENERATE(false, true);
  for (double& value : matrix.values()) {
    value = floats ? static_cast<float>(value + 116) : value + 116;
  }
  for (const Preset preset : {Preset::fast, Preset::standard}) {
    const std::size_t exact = round_trip(matrix, {Kind::lossless, 0, preset}).bytes;
    for (const Kind kind : {Kind::rmse, Kind::absolute, Kind::relative}) {
      for (int bits = 8; bits < 60; ++bits) {
        CAPTURE(floats, preset, kind, bits);
        const RoundTrip trip = round_trip(matrix, {kind, std::exp2(-bits), preset});
        CHECK(trip.used <= 1);
        CHECK(trip.bytes <= exact);
        CHECK((bits < 54 || trip.decoded == matrix));
      }
    }
  }
}

TEST_CASE("random bits take one byte more than raw") {
  const Matrix matrix =
      matrix_of(30, 40, [](double, double, Random& random) { return std::bit_cast<double>(random.next()); });
  check_all_goals(matrix, 1e-17, 1e-300);
}

TEST_CASE("subnormals and huge values of both signs still compress") {
  const double scale = GENERATE(1e-315, 1e308);
  const Matrix matrix = matrix_of(
      40, 40, [&](double, double, Random& random) { return scale * (3.4 * random.uniform() - 1.7); });
  check_all_goals(matrix, 1e-2, scale);
  // 170 equally likely values take 7.4 bits.
  CHECK(round_trip(matrix, {Kind::absolute, 1e-2 * scale}).bits_per_cell() < 9);
  CHECK(round_trip(matrix, {Kind::rmse, 1e-2 * scale}).bits_per_cell() < 8.5);
}

TEST_CASE("cells that are not finite keep their bits and cost little", "[hard-input]") {
  Matrix matrix = timings(40, 60);
  const std::size_t without = round_trip(matrix, {Kind::rmse, 1e-3}).bytes;
  matrix(0, 0) = std::bit_cast<double>(0xFFF0'0000'0000'1234);
  matrix(39, 59) = -Limits::infinity();
  std::ranges::fill(matrix.row(7), Limits::quiet_NaN());
  check_all_goals(matrix, 1e-3);
  CHECK(round_trip(matrix, {Kind::rmse, 1e-3}).bytes < without * 11 / 10);
  CHECK(round_trip(Matrix(40, 60, Limits::quiet_NaN()), {Kind::rmse, 1e-3}).bytes < 16);
}

TEST_CASE("one spike costs the other cells little") {
  Matrix matrix = timings(64, 128);
  const Kind kind = GENERATE(Kind::rmse, Kind::absolute, Kind::relative);
  const std::size_t without = round_trip(matrix, {kind, 3e-3}).bytes;
  matrix(30, 77) = 1e6;
  check_all_goals(matrix, 3e-3);
  CHECK(round_trip(matrix, {kind, 3e-3}).bytes < without * 12 / 10);
}

TEST_CASE("idle cells never come back negative, and a relative bound keeps zeros") {
  check_all_goals(
      matrix_of(40, 60, [](double, double, Random& random) { return std::max(0.0, random.normal() + 0.5); }),
      0.1);
}

}  // namespace wavescale::test
