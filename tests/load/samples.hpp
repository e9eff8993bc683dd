// Matrices for the tests, and a check of a bound that shares no code with the codec.
#pragma once

#include <cstdint>
#include <string>

#include <wavescale/base/matrix.hpp>
#include <wavescale/load/settings.hpp>

namespace wavescale::test {

/// Step times near 1 ms: a profile over ranks, a periodic spike, a moving hot spot and noise.
Matrix timings(std::size_t ranks, std::size_t steps, std::uint64_t seed = 1);

/// Small whole numbers that change every few steps.
Matrix counts(std::size_t ranks, std::size_t steps, std::uint64_t seed = 1);

/// Puts NaN and infinities in about one cell in twenty, in one whole rank and in one whole step.
Matrix with_gaps(Matrix matrix, std::uint64_t seed = 1);

template <typename Formula>
Matrix tabulate(std::size_t ranks, std::size_t steps, Formula formula) {
  Matrix matrix(ranks, steps);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    for (std::size_t step = 0; step < steps; ++step) {
      matrix(rank, step) = formula(static_cast<double>(rank), static_cast<double>(step));
    }
  }
  return matrix;
}

bool same_bits(MatrixView one, MatrixView other);

/// The error in the bound's own terms, in long double. Infinite if a cell that is not finite has changed.
double error_in(Bound::Kind kind, MatrixView exact, MatrixView decoded);

/// Any valid settings, drawn from the seed.
Settings random_settings(std::uint64_t seed);

std::string describe(const Settings& settings);

}  // namespace wavescale::test
