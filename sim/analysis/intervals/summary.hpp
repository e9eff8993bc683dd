// All that is said of a collector's intervals, in the forms that docs/formats.md lists.
#pragma once

#include <filesystem>
#include <optional>

#include <wavescale/intervals/collector.hpp>
#include <wavescale/intervals/power_law.hpp>
#include <wavescale/options/json_text.hpp>

namespace wavescale::intervals {

struct Request {
  Support support = Support::continuous;
  /// Of the bootstrap; by default 1,000, and down to 100 for a large sample.
  std::optional<std::size_t> replicates;
};

/// The count, and the figures that need no more than running sums.
Json figures_of(const Tally& tally);

/// `source` has the keys that say where the intervals are from, `name` and `notes` among them, and
/// `ranks` unless they are a plain series.
Json summarise(const Collector& collector, const Request& request, const Json& source);

/// intervals.json, summary.csv with its main figures as one row, and ranks.csv.
void write_summary(const Json& summary, const Collector& collector, const std::filesystem::path& folder);

}  // namespace wavescale::intervals
