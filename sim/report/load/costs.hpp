// What it cost to collect the loads, and how they were made.
#pragma once

#include <vector>

#include <wavescale/report/load/subject.hpp>

namespace wavescale::report {

std::vector<Tile> cost_tiles(const Subject& subject);
/// The cost by phase, where it is known, and the settings.
std::vector<Section> cost_sections(const Subject& subject);

}  // namespace wavescale::report
