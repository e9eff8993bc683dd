#pragma once

#include <cstddef>

#include <wavescale/analysis/analysis.hpp>
#include <wavescale/report/load/subject.hpp>

namespace wavescale::report {

struct RegionView {
  analysis::RegionAnalysis analysis;
  /// The heat map, each step's range, the classes, and the worst ranks and steps.
  Section section;
  /// How many the heat map holds.
  std::size_t values = 0;
};

/// Decodes the region once, as a stream.
RegionView view_region(const Subject& subject, std::size_t region, std::size_t most_values, unsigned threads);

/// With the regions that are the same work, if the balance has their sum. Without a region, it is of the
/// whole work, which the balance must have.
RegionView view_work(const Subject& subject, const diagnosis::Balance& balance,
                     std::optional<std::size_t> region, std::size_t most_values, unsigned threads);

}  // namespace wavescale::report
