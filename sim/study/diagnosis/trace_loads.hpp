#pragma once

#include <wavescale/load/archive.hpp>
#include <wavescale/trace/trace.hpp>

namespace wavescale::diagnosis {

struct TraceLoads {
  Archive archive;
  /// Of the longest rank; NaN for a text, which has no clock.
  double run_s = 0;
};

/// A trace's computing by region, rank and step. Where that would be too large, the least regions join
/// "other", and neighbouring steps are added up.
TraceLoads loads_of(const trace::Trace& trace, unsigned threads);

}  // namespace wavescale::diagnosis
