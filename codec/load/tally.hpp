// Gathers a region's exact figures from its tiles. Floating-point sums depend on their order, so both
// encoders keep to one: steps merge over bands as a binomial tree, and all else merges over columns from left
// to right.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <wavescale/base/matrix.hpp>
#include <wavescale/load/figures.hpp>
#include <wavescale/load/work.hpp>

namespace wavescale {

/// The finite cells of one step on some ranks.
struct StepTally {
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  Sum sum;
  std::uint32_t finite_cells = 0;
  std::uint32_t slowest_rank = 0;
};

/// The finite cells of one rank in some steps.
struct RankTally {
  Sum sum;
  std::uint64_t finite_cells = 0;
};

struct TileTally {
  /// Only the count of finite cells and the extremes.
  Figures figures;
  std::vector<StepTally> steps;
  std::vector<RankTally> ranks;
};

/// Each step's slowest rank takes a second pass, so it is found only on request.
TileTally tally_tile(MatrixView tile, std::size_t first_rank, std::size_t first_step, bool find_slowest,
                     Work& work);

void merge(std::vector<StepTally>& steps, const std::vector<StepTally>& on_higher_ranks);
void merge(std::vector<RankTally>& ranks, const std::vector<RankTally>& in_later_steps);
void merge(Figures& figures, const Figures& more);

/// Counts in ranks that have been merged over all steps.
void add_ranks(Figures& figures, std::span<const RankTally> ranks, std::size_t first_rank);
/// Counts in steps that have been merged over all ranks.
void add_steps(Figures& figures, std::span<const StepTally> steps);

StepSummary summarise(std::span<const StepTally> steps);

}  // namespace wavescale
