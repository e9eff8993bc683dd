// The CDF 9/7 wavelet as the four lifting steps of Daubechies and Sweldens, mirrored at the ends and scaled
// to be nearly orthonormal. Every instruction set does the same operations in the same order on each value.
#pragma once

#include <array>
#include <span>

namespace wavescale::ezw {

/// Predict, update, predict, update.
inline constexpr std::array lifting_weights{-1.586134342059924, -0.052980118572961, 0.882911075530934,
                                            0.443506852043971};
/// The low band is multiplied by it, and the high band by its inverse.
inline constexpr double low_gain = 1.149604398860241;

/// target += weight * (before + after)
void lift(std::span<double> target, const double* before, const double* after, double weight);
void scale(std::span<double> values, double factor);

/// One level on two or more values: the low band, with the odd value out, and then the high band. `scratch`
/// is at least as long as the row.
void analyse(std::span<double> row, std::span<double> scratch);
void synthesise(std::span<double> row, std::span<double> scratch);

}  // namespace wavescale::ezw
