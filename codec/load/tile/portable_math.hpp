// Stand-ins for log2 and exp2 made only of operations that IEEE 754 rounds exactly. The library's own differ
// in the last bit between machines, and so would the streams.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace wavescale::tile_codec {

/// For x from -0.5 to 2^52. Unlike std::llround it needs no call.
inline std::int64_t round_half_up(double x) {
  return static_cast<std::int64_t>(x + 0.5);  // NOLINT(bugprone-incorrect-roundings): x is not negative
}

/// Within 0.4% of 2^x, smooth, and exact at integers. For |x| < 1022.
inline double soft_exp2(double x) {
  const auto biased = static_cast<std::int64_t>(x + 1023);
  const double fraction = x - static_cast<double>(biased - 1023);
  return (1 + fraction * (2 + fraction) / 3) * std::bit_cast<double>(biased << 52);
}

/// The inverse of soft_exp2, for positive x.
inline double soft_log2(double x) {
  int exponent = 0;
  const double mantissa = std::frexp(x, &exponent);
  return (exponent - 2) + std::sqrt(6 * mantissa - 2);
}

inline double soft_pow(double base, double exponent) {
  return soft_exp2(soft_log2(base) * exponent);
}

}  // namespace wavescale::tile_codec
