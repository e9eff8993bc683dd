// Keeps the parts of a laid-out chart from hiding one another.
#pragma once

#include <wavescale/report/plot.hpp>

namespace wavescale::report {

/// Swells each trace that later ones cover, and says so in its label.
void show_hidden_traces(Plot& plot);

/// For each guide at a y, the place where the traces cross its label least.
std::vector<LabelPlace> place_guide_labels(const Plot& plot, std::span<const Guide> guides);

}  // namespace wavescale::report
