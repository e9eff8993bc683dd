#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <wavescale/base/text.hpp>
#include <wavescale/report/markup.hpp>
#include <wavescale/report/overlaps.hpp>
#include <wavescale/report/plot.hpp>

namespace wavescale::report {
namespace {

/// The quotient of an axis's extremes from which it is logarithmic.
constexpr double wide_x = 8;
constexpr double wide_y = 30;
/// Keeps the arithmetic of an axis finite.
constexpr double largest_drawn = 1e250;
constexpr std::size_t patterns = 4;
constexpr int fit_pieces = 24;
constexpr std::size_t longest_label = 72;

bool can_draw(double value, bool log) {
  return std::abs(value) <= largest_drawn && (!log || value >= 1 / largest_drawn);
}

bool is_log(const Chart& chart, const Axis& axis, double Point::* coordinate, double wide) {
  if (chart.bars || !axis.categories.empty() || axis.scale == Scale::linear) {
    return false;
  }
  Range range{HUGE_VAL, -HUGE_VAL};
  bool fitted = false;
  for (const Series& series : chart.series) {
    fitted = fitted || series.fit;
    for (const Point& point : series.points) {
      range = {std::min(range.low, point.*coordinate), std::max(range.high, point.*coordinate)};
    }
  }
  return axis.scale == Scale::log || fitted ||
         (axis.unit != Unit::index && range.low > 0 && range.high >= wide * range.low);
}

/// Series of one colour get other dashes or markers, until none looks like another.
Trace style_of(const Series& series, std::span<const Trace> earlier) {
  const std::size_t hue = series.hue.value_or(earlier.size());
  const std::array<std::vector<int>, patterns> dashes{{{}, {7, 4}, {2, 3}, {9, 3, 2, 3}}};
  const std::string name = shortened(series.name, longest_label);
  Trace trace{.label = series.fit ? fmt::format("{}{}exponent {}", name, name.empty() ? "" : ": ",
                                                show_exponent(*series.fit))
                                  : name,
              .joined = series.mark != Mark::points};
  const auto looks_alike = [&](const Trace& other) {
    return std::tie(trace.colour, trace.joined, trace.dashes, trace.marker) ==
           std::tie(other.colour, other.joined, other.dashes, other.marker);
  };
  for (std::size_t turn = 0; turn < patterns * patterns * palette.size(); ++turn) {
    const std::size_t pattern = series.pattern + turn / patterns;
    trace.colour = palette.at((hue + turn / (patterns * patterns)) % palette.size());
    trace.dashes = trace.joined ? dashes.at(pattern % patterns) : dashes.front();
    trace.marker =
        series.mark == Mark::curve ? Marker::none : static_cast<Marker>(1 + (pattern + turn) % patterns);
    if (std::ranges::none_of(earlier, looks_alike)) {
      break;
    }
  }
  return trace;
}

std::vector<Point> sample(const PowerLaw& law, bool log_y) {
  std::vector<Point> points;
  for (int piece = 0; piece <= fit_pieces; ++piece) {
    const double x = law.x.low * std::pow(law.x.high / law.x.low, static_cast<double>(piece) / fit_pieces);
    if (can_draw(x, true) && can_draw(law(x), log_y)) {
      points.push_back({x, law(x)});
    }
  }
  return points;
}

/// Gathers what the axes have to hold.
struct Extent {
  bool log_x = false;
  bool log_y = false;
  std::vector<double> xs;
  std::vector<double> ys;
  std::size_t left_out = 0;

  void add(Point point, std::vector<Point>& drawn) {
    const bool fits = can_draw(point.x, log_x) && can_draw(point.y, log_y);
    left_out += fits || std::isnan(point.y) ? 0 : 1;
    if (!fits) {
      if (can_draw(point.x, log_x)) {
        drawn.push_back({point.x, NAN});
      }
      return;
    }
    if (point.spread && can_draw(point.spread->high, log_y)) {
      point.spread->low = can_draw(point.spread->low, log_y) ? point.spread->low : point.y;
      ys.insert(ys.end(), {point.spread->low, point.spread->high});
    } else {
      point.spread.reset();
    }
    xs.push_back(point.x);
    ys.push_back(point.y);
    drawn.push_back(std::move(point));
  }
};

void add_guides(const Axis& axis, bool log, std::vector<double>& values) {
  for (const Guide& guide : axis.guides) {
    if (can_draw(guide.value, log)) {
      values.push_back(guide.value);
    }
  }
}

}  // namespace

Plot lay_out(const Chart& chart) {
  Extent extent{is_log(chart, chart.x, &Point::x, wide_x), is_log(chart, chart.y, &Point::y, wide_y)};
  Plot plot{.caption = chart.caption};
  for (const Series& series : chart.series) {
    Trace trace = style_of(series, plot.traces);
    for (const Point& point : series.points) {
      extent.add(point, trace.points);
    }
    trace.fitted = series.fit ? sample(*series.fit, extent.log_y) : std::vector<Point>();
    for (const Point& point : trace.fitted) {
      extent.ys.push_back(point.y);
    }
    plot.traces.push_back(std::move(trace));
  }
  add_guides(chart.x, extent.log_x, extent.xs);
  add_guides(chart.y, extent.log_y, extent.ys);
  // Without its 0 an axis makes a small change look large; with it, one of a few percent cannot be seen.
  if (!extent.log_y && !extent.ys.empty()) {
    const auto [low, high] = std::ranges::minmax(extent.ys);
    if (chart.bars || (low > 0 && low < 0.7 * high)) {
      extent.ys.push_back(0);
    }
  }
  plot.x = chart.x.categories.empty() ? tight_ruler(extent.xs, chart.x.unit, extent.log_x)
                                      : category_ruler(chart.x.categories);
  plot.y = round_ruler(extent.ys, chart.y.unit, extent.log_y);
  if (!chart.bars) {
    show_hidden_traces(plot);
    plot.guide_places = place_guide_labels(plot, chart.y.guides);
  }
  if (std::ranges::any_of(chart.series, [](const Series& series) { return series.fit.has_value(); })) {
    plot.caption += " Pale bands are fitted power laws; ± is the exponent's standard error.";
  }
  if (extent.left_out > 0) {
    plot.caption += fmt::format(
        " Left out: {} that {}.", counted(extent.left_out, "point"),
        extent.log_x || extent.log_y ? "a logarithmic axis cannot show, such as 0" : "no axis can hold");
  }
  plot.caption = std::string(trim(plot.caption));
  return plot;
}

}  // namespace wavescale::report
