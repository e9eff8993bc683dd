#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include <wavescale/analysis/clusters.hpp>
#include <wavescale/load/archive.hpp>

namespace wavescale {

/// What one pass over a region's decoded values leaves. Loads are multiplied by `scale`, a power of two that
/// keeps their sums from overflowing.
struct Profile {
  struct Step {
    double sum = 0;
    double max = -HUGE_VAL;
    std::uint32_t finite_cells = 0;
    std::uint32_t slowest_rank = 0;
  };
  struct Rank {
    double total = 0;
    std::uint32_t finite_cells = 0;
    std::uint32_t rank = 0;
  };

  double scale = 1;
  std::vector<Step> steps;
  /// The largest totals, in descending order.
  std::vector<Rank> busiest;
  /// The ranks with a finite cell and their signatures, if they were asked for.
  std::vector<Rank> ranks;
  std::vector<Signature> signatures;
  std::size_t stretches = 0;
};

/// The region has a finite cell. Its stored extremes replace their decoded values.
Profile profile_region(const Archive& archive, std::size_t region, std::size_t busiest, bool signatures,
                       unsigned threads);

}  // namespace wavescale
