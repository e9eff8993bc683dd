#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <string_view>

#include <wavescale/base/matrix.hpp>

namespace wavescale::bench {

inline constexpr std::array<std::string_view, 4> timing_files{
    "amr_sphere_nolb_time.npy", "amr_two_rcb_time.npy", "lmp_disc_time.npy", "lulesh_time.npy"};
inline constexpr std::array<std::string_view, 3> count_files{"amr_sphere_nolb_blocks.npy",
                                                             "amr_two_rcb_blocks.npy", "lmp_disc_atoms.npy"};

/// As fractions of the range.
struct Errors {
  double nrmse = 0;
  double max = 0;
};

inline Errors errors_of(const Matrix& exact, const Matrix& decoded) {
  Errors sums;
  for (std::size_t cell = 0; cell < exact.size(); ++cell) {
    const double error = std::abs(decoded.values()[cell] - exact.values()[cell]);
    sums.nrmse += error * error;
    sums.max = std::max(sums.max, error);
  }
  const auto [low, high] = std::ranges::minmax(exact.values());
  return {std::sqrt(sums.nrmse / static_cast<double>(exact.size())) / (high - low), sums.max / (high - low)};
}

inline std::string_view verdict(bool met) {
  return met ? "met" : "MISSED";
}

/// `folder` holds those files and peers.csv. Both throw Error if a decoded matrix breaks its bound.
void report_sizes(const std::filesystem::path& folder);
void report_speed(const std::filesystem::path& folder);

}  // namespace wavescale::bench
