#pragma once

#include <wavescale/report/page.hpp>
#include <wavescale/study/diagnosis/comparison.hpp>

namespace wavescale::report {

/// What got quicker, slower or more even, in words and tables.
Page page_of(const diagnosis::Comparison& comparison, Unit unit);

/// Adds the maps of the whole work and of the regions that changed most, side by side.
void add_maps(Page& page, const diagnosis::Comparison& comparison, const diagnosis::Weighed& a,
              const diagnosis::Weighed& b, unsigned threads);

}  // namespace wavescale::report
