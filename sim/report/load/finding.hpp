// A region's imbalance in words.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <wavescale/analysis/analysis.hpp>
#include <wavescale/report/unit.hpp>

namespace wavescale::report {

std::string percent(double share);
/// On which ranks and from which step an uneven region loses.
std::string where(const analysis::RegionAnalysis& region);

/// Whether its loads are not negative, and its steps lose enough to speak of where and when.
bool is_uneven(const Figures& figures);

/// Without what is only rounding.
double time_lost(const Figures& figures);
double mean_total(const Figures& figures);

/// How many ranks the runs hold.
std::size_t count_ranks(std::span<const Interval> runs);
/// The longest runs, such as "0–63, 80, 512–575 and 12 more".
std::string list_ranks(std::span<const Interval> runs, std::size_t most_runs);

/// For the region that loses most: which it is, how much it loses, and where from.
std::string headline(const analysis::RegionAnalysis& region, Unit unit);
/// A sentence or two each on how much, on which ranks, and in which steps. `decoded` says that what the
/// archive does not store exactly is approximate.
std::vector<std::string> explain(const analysis::RegionAnalysis& region, Unit unit, bool decoded);

}  // namespace wavescale::report
