#include "tiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace wavescale::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double tolerance_used(const Matrix& exact, const Matrix& decoded, const TileGoal& goal) {
  double low = infinity;
  double high = -infinity;
  for (const double value : exact.values()) {
    low = std::isfinite(value) ? std::min(low, value) : low;
    high = std::isfinite(value) ? std::max(high, value) : high;
  }
  long double squares = 0;
  long double largest = 0;
  long double finite = 0;
  for (std::size_t cell = 0; cell < exact.size(); ++cell) {
    const double value = exact.values()[cell];
    const double got = decoded.values()[cell];
    finite += std::isfinite(value) ? 1 : 0;
    if (std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(got)) {
      continue;
    }
    if (goal.kind == Kind::lossless || !std::isfinite(value) || std::isnan(got) || got < low || got > high) {
      return infinity;
    }
    const long double scale = goal.kind == Kind::relative ? std::abs(value) : 1;
    const long double error =
        got == value ? 0 : std::abs(static_cast<long double>(got) - value) / scale / goal.tolerance;
    squares += error * error;
    largest = std::max(largest, error);
  }
  return static_cast<double>(goal.kind == Kind::rmse && finite > 0 ? std::sqrt(squares / finite) : largest);
}

}  // namespace

Matrix matrix_of(std::size_t ranks, std::size_t steps,
                 const std::function<double(double, double, Random&)>& cell) {
  Matrix matrix(ranks, steps);
  Random random(ranks, steps);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    for (std::size_t step = 0; step < steps; ++step) {
      matrix(rank, step) = cell(static_cast<double>(rank), static_cast<double>(step), random);
    }
  }
  return matrix;
}

Matrix timings(std::size_t ranks, std::size_t steps) {
  return matrix_of(ranks, steps, [](double rank, double step, Random& random) {
    return (0.5 + Random(rank).uniform()) * (std::fmod(step, 4) == 3 ? 2 : 1) * (1 + 0.02 * random.normal());
  });
}

Matrix counts(std::size_t ranks, std::size_t steps) {
  return matrix_of(ranks, steps, [](double rank, double step, Random&) {
    return static_cast<double>(100 + Random(rank, step / 8).below(4));
  });
}

Matrix bump(std::size_t ranks, std::size_t steps) {
  return matrix_of(ranks, steps, [](double rank, double step, Random&) {
    return 1 + 4 * std::exp(-std::pow((rank - 20 - step / 2) / 15, 2));
  });
}

RoundTrip round_trip(const Matrix& matrix, const TileGoal& goal, std::size_t height) {
  std::vector<Interval> bands;
  for (std::size_t first = 0; first < matrix.ranks(); first = bands.back().end) {
    bands.push_back({first, height == 0 ? matrix.ranks() : std::min(first + height, matrix.ranks())});
  }
  const Interval steps{0, matrix.steps()};
  Work work;
  Demand total;
  std::vector<Demand> demands;
  for (const Interval band : bands) {
    total += demands.emplace_back(survey_tile(matrix.view().window(band, steps), goal, work));
  }
  RoundTrip trip{.decoded = Matrix(matrix.ranks(), matrix.steps())};
  for (std::size_t at = 0; at < bands.size(); ++at) {
    trip.tiles.push_back(encode_tile(matrix.view().window(bands[at], steps), goal, demands[at], total, work));
    trip.bytes += trip.tiles.back().size();
    decode_tile(trip.tiles.back(), trip.decoded.span().window(bands[at], steps));
  }
  trip.used = tolerance_used(matrix, trip.decoded, goal);
  return trip;
}

}  // namespace wavescale::test
