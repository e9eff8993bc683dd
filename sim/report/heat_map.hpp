#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <wavescale/report/unit.hpp>

namespace wavescale::report {

/// A rank that is named beside the map.
struct Landmark {
  std::size_t rank = 0;
  std::string reason;
};

/// Ranks by steps, in boxes where there are too many cells for a page. load/heat_map_builder.hpp makes one.
struct HeatMap {
  std::size_t ranks = 0;
  std::size_t steps = 0;
  std::size_t box_ranks = 1;
  std::size_t box_steps = 1;
  Unit unit = Unit::none;
  /// How many are significant.
  int digits = 3;
  /// Of a value's fraction. The digits before the point of a larger number than they hold are not all known.
  int bits = 0;
  /// What a cell holds, and what the rank with the largest total is called.
  std::string value = "load";
  std::string top_rank = "busiest rank";
  /// Ranks and steps whose values are exact whatever the accuracy.
  std::vector<std::pair<std::size_t, std::size_t>> exact_cells;
  /// What the archive promises about a value; empty if it is exact.
  std::string accuracy;
  /// The layer that is shown first.
  std::string first_layer = "largest";
  std::vector<Landmark> landmarks;
  /// For one of two that stand side by side: its title, and the low end, usual high end and full high end of
  /// their
  /// colours.
  std::string title;
  std::vector<double> shared_range;
  /// Packed values, by the names that web/types.d.ts explains.
  std::map<std::string, std::string> layers;
};

}  // namespace wavescale::report
