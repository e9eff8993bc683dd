// Every choice in drawing a chart, made once, so that the page and the SVG figure agree.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <wavescale/report/ruler.hpp>

namespace wavescale::report {

/// Each has a contrast of 3:1 or more on white and on a dark page.
inline constexpr auto palette = std::to_array<std::string_view>(
    {"#2f7ed8", "#e36c0a", "#1a9e6c", "#d1429b", "#8a63d2", "#a8880a", "#1499ad", "#7d8794"});

enum class Marker : std::uint8_t { none, circle, square, triangle, diamond };

struct Trace {
  std::string label;
  std::string_view colour;
  bool joined = false;
  /// Lengths of dashes and gaps, in pixels.
  std::vector<int> dashes;
  Marker marker = Marker::none;
  /// One that the axes cannot show has a y of NaN.
  std::vector<Point> points;
  std::vector<Point> fitted;
  /// Pixels added to its line and markers, so that it shows round the later traces that cover it.
  int swell = 0;
};

/// Of the label of a guide at a y.
struct LabelPlace {
  /// From 0 at the left end of the line to 1 at its right end.
  double along = 0;
  bool below = false;
};

struct Plot {
  Ruler x;
  Ruler y;
  /// A later one lies on top.
  std::vector<Trace> traces;
  /// The chart's, and what was left out.
  std::string caption;
  std::vector<LabelPlace> guide_places;
};

Plot lay_out(const Chart& chart);

}  // namespace wavescale::report
