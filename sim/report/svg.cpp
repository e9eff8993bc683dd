#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>

#include <wavescale/base/text.hpp>
#include <wavescale/report/markup.hpp>
#include <wavescale/report/plot.hpp>

namespace wavescale::report {
namespace {

// In pixels. The reader's font is not known, so a letter is taken to be as wide as in a wide one.
constexpr double figure_width = 760;
constexpr double edge = 20;
constexpr double plot_height = 320;
constexpr double line_height = 19;
constexpr double letter_pixels = 6.9;
constexpr double key_width = 32;
constexpr double bar_height = 18;
/// Each upright guide has a row for its label.
constexpr double guide_row = 14;
constexpr auto longest_guide = static_cast<std::size_t>((figure_width - 2 * edge) / letter_pixels);

// The figure brings its own background, since a viewer's theme need not be the scheme that it reports.
constexpr std::string_view style =
    "svg{font:12px system-ui,sans-serif}text{fill:#59636e}.back{fill:#fff}"
    ".title{font-size:15px;font-weight:600}.title,.ink{fill:#1f2328}.grid{stroke:#e6e9ed}"
    ".whisker{stroke:#1f2328}.guide{stroke:#818b98;stroke-dasharray:4 "
    "3}.end{text-anchor:end}.mid{text-anchor:middle}"
    ".line{fill:none;stroke-linejoin:round}.fit{fill:none;stroke-width:6;opacity:.2}"
    "@media(prefers-color-scheme:dark){text{fill:#9ba4ae}.back{fill:#0d1117}.title,.ink{fill:#e6edf3}"
    ".whisker{stroke:#e6edf3}.grid{stroke:#262c36}.fit{opacity:.3}}";

double width_of(std::string_view text) {
  return letter_pixels * static_cast<double>(count_letters(text));
}

double widest(const Ruler& ruler) {
  double width = 0;
  for (const Tick& tick : ruler.ticks) {
    width = std::max(width, width_of(tick.label));
  }
  return width;
}

std::string marker_path(Marker marker, double x, double y) {
  constexpr auto outlines = std::to_array<std::string_view>({"", "m-3.5 0a3.5 3.5 0 107 0a3.5 3.5 0 10-7 0",
                                                             "m-3.2-3.2h6.4v6.4h-6.4z", "m0-4.6l4.4 8h-8.8z",
                                                             "m0-4.6l4.6 4.6l-4.6 4.6l-4.6-4.6z"});
  return fmt::format("M{:.1f} {:.1f}{}", x, y, outlines.at(static_cast<std::size_t>(marker)));
}

/// Draws from the top down.
class Figure {
 public:
  explicit Figure(const Chart& chart) : chart_(&chart), plot_(lay_out(chart)) {
    paragraph(chart.title, "title", 1.3);
    legend();
    if (chart.bars) {
      bars();
    } else {
      lines();
    }
    paragraph(plot_.caption, "", 0.92);
  }

  std::string file() const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img">)"
        "\n<title>{2}</title>\n<style>{3}</style>\n"
        R"(<rect class="back" width="{0}" height="{1}" rx="8"/>)"
        "\n{4}</svg>\n",
        figure_width, std::ceil(used_ + edge), escaped(chart_->title), style, body_);
  }

 private:
  template <typename... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(body_), format, std::forward<Args>(args)...);
    body_ += '\n';
  }

  void text(double x, double y, std::string_view classes, std::string_view content) {
    add(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", x, y, classes, escaped(content));
  }

  void stroke(const Trace& trace, std::string_view path) {
    add(R"(<path class="line" stroke="{}" stroke-width="{}" stroke-dasharray="{}" d="{}"/>)", trace.colour,
        2 + trace.swell, trace.dashes.empty() ? "none" : fmt::format("{}", fmt::join(trace.dashes, " ")),
        path);
  }

  void paragraph(std::string_view content, std::string_view classes, double relative_size) {
    std::vector<std::string> lines;
    for (const std::string_view word : split_words(content)) {
      if (lines.empty() ||
          (width_of(lines.back()) + width_of(word)) * relative_size > figure_width - 2 * edge) {
        lines.emplace_back(word);
      } else {
        lines.back().append(" ").append(word);
      }
    }
    for (const std::string& line : lines) {
      text(edge, used_ += line_height, classes, line);
    }
  }

  void legend() {
    used_ += 6;
    double x = figure_width;
    for (const Trace& trace : plot_.traces) {
      if (trace.label.empty()) {
        continue;
      }
      if (x + key_width + width_of(trace.label) > figure_width - edge) {
        x = edge;
        used_ += line_height;
      }
      if (trace.joined && !chart_->bars) {
        stroke(trace, fmt::format("M{:.1f} {:.1f}h26", x, used_ - 4));
      }
      add(R"(<path fill="{}" d="{}"/>)", trace.colour,
          marker_path(chart_->bars ? Marker::square : trace.marker, x + 13, used_ - 4));
      text(x + key_width, used_, "ink", trace.label);
      x += key_width + width_of(trace.label) + 14;
    }
    used_ += 18;
  }

  void frame(double left, double right_margin, double height) {
    const std::size_t rows = (chart_->bars ? chart_->y : chart_->x).guides.size();
    used_ += guide_row * static_cast<double>(rows);
    across_ = {left, figure_width - edge - right_margin};
    down_ = {used_, used_ + height};
    used_ = down_.high;
  }

  double across(const Ruler& ruler, double value) const {
    return std::lerp(across_.low, across_.high, ruler.fraction(value));
  }
  double up(double value) const { return std::lerp(down_.high, down_.low, plot_.y.fraction(value)); }

  void bottom_axis(const Ruler& ruler, const Axis& axis) {
    const bool slanted = widest(ruler) * static_cast<double>(ruler.ticks.size()) > across_.high - across_.low;
    for (const Tick& tick : ruler.ticks) {
      const double x = across(ruler, tick.value);
      add(R"(<path class="grid" d="M{:.1f} {:.1f}V{:.1f}"/>)", x, down_.low, down_.high);
      if (slanted) {
        add(R"svg(<text transform="translate({:.1f} {:.1f})rotate(-45)" class="end">{}</text>)svg", x + 4,
            used_ + 12, escaped(tick.label));
      } else {
        text(x, used_ + line_height, "mid", tick.label);
      }
    }
    for (double rise = 8; const Guide& guide : axis.guides) {
      if (const double x = across(ruler, guide.value); std::isfinite(x)) {
        add(R"(<path class="guide" d="M{:.1f} {:.1f}V{:.1f}"/>)", x, down_.low - rise, down_.high);
        const std::string label = shortened(guide.label, longest_guide);
        text(std::max(std::min(x + 5, figure_width - edge - width_of(label)), edge), down_.low - rise, "",
             label);
        rise += guide_row;
      }
    }
    used_ += 2 * line_height + (slanted ? 0.7 * widest(ruler) : 2);
    text(std::lerp(across_.low, across_.high, 0.5), used_, "mid ink", axis.label);
    used_ += 4;
  }

  void left_axis() {
    add(R"svg(<text transform="translate({} {:.1f})rotate(-90)" class="mid ink">{}</text>)svg", edge + 10,
        std::lerp(down_.low, down_.high, 0.5), escaped(chart_->y.label));
    for (const Tick& tick : plot_.y.ticks) {
      add(R"(<path class="grid" d="M{:.1f} {:.1f}H{:.1f}"/>)", across_.low, up(tick.value), across_.high);
      text(across_.low - 8, up(tick.value) + 4, "end", tick.label);
    }
    for (auto place = plot_.guide_places.begin(); const Guide& guide : chart_->y.guides) {
      const auto [along, below] = *place++;
      if (const double y = up(guide.value); std::isfinite(y)) {
        add(R"(<path class="guide" d="M{:.1f} {:.1f}H{:.1f}"/>)", across_.low, y, across_.high);
        text(std::lerp(across_.low + 5, across_.high - 5 - width_of(guide.label), along),
             below ? y + 14 : y - 5, "", guide.label);
      }
    }
  }

  std::string path_through(std::span<const Point> points) const {
    std::string path;
    bool broken = true;
    for (const Point& point : points) {
      if (!std::isnan(point.y)) {
        path += fmt::format("{}{:.1f} {:.1f}", broken ? 'M' : 'L', across(plot_.x, point.x), up(point.y));
      }
      broken = std::isnan(point.y);
    }
    return path;
  }

  void marks(const Trace& trace) {
    std::string markers;
    std::string whiskers;
    const auto is_drawn = [&](std::size_t index) {
      return index < trace.points.size() && !std::isnan(trace.points[index].y);
    };
    for (std::size_t index = 0; index < trace.points.size(); ++index) {
      const Point& point = trace.points[index];
      const double x = across(plot_.x, point.x);
      const bool alone = !is_drawn(index - 1) && !is_drawn(index + 1);
      if (is_drawn(index) && (trace.marker != Marker::none || alone)) {
        markers += marker_path(std::max(trace.marker, Marker::circle), x, up(point.y));
      }
      if (point.spread) {
        whiskers += fmt::format("M{:.1f} {:.1f}h8m-4 0V{:.1f}m-4 0h8", x - 4, up(point.spread->low),
                                up(point.spread->high));
      }
    }
    if (!whiskers.empty()) {
      add(R"(<path fill="none" stroke="{}" d="{}"/>)", trace.colour, whiskers);
    }
    add(R"(<path fill="{0}" stroke="{0}" stroke-width="{1}" d="{2}"/>)", trace.colour, trace.swell, markers);
  }

  void lines() {
    frame(edge + 26 + widest(plot_.y), 14, plot_height);
    left_axis();
    bottom_axis(plot_.x, chart_->x);
    for (const Trace& trace : plot_.traces) {
      if (!trace.fitted.empty()) {
        add(R"(<path class="fit" stroke="{}" d="{}"/>)", trace.colour, path_through(trace.fitted));
      }
      if (trace.joined) {
        stroke(trace, path_through(trace.points));
      }
      marks(trace);
    }
  }

  void bar(const Trace& trace, const Point& point, double top) {
    const double zero = across(plot_.y, 0);
    const double end = across(plot_.y, point.y);
    add(R"(<path fill="{}" d="M{:.1f} {:.1f}H{:.1f}v{}H{:.1f}"/>)", trace.colour, zero, top + 1, end,
        bar_height - 2, zero);
    const Range spread = point.spread.value_or(Range{point.y, point.y});
    if (point.spread) {
      add(R"(<path class="whisker" d="M{:.1f} {:.1f}v8m0-4H{:.1f}m0-4v8"/>)", across(plot_.y, spread.low),
          top + 5, across(plot_.y, spread.high));
    }
    text(std::max(zero, across(plot_.y, spread.high)) + 6, top + 13, "ink", show(point.y, chart_->y.unit));
  }

  void bars() {
    const double group = bar_height * static_cast<double>(plot_.traces.size()) + 10;
    frame(edge + 8 + widest(plot_.x), 56, group * static_cast<double>(plot_.x.ticks.size()));
    bottom_axis(plot_.y, chart_->y);
    for (const Tick& tick : plot_.x.ticks) {
      text(across_.low - 8, down_.low + (tick.value + 0.5) * group + 4, "end ink", tick.label);
    }
    double offset = 5;
    for (const Trace& trace : plot_.traces) {
      for (const Point& point : trace.points) {
        if (!std::isnan(point.y)) {
          bar(trace, point, down_.low + point.x * group + offset);
        }
      }
      offset += bar_height;
    }
  }

  const Chart* chart_;
  Plot plot_;
  std::string body_;
  double used_ = edge - 6;
  /// The plotting area.
  Range across_;
  Range down_;
};

}  // namespace

std::string to_svg(const Chart& chart) {
  return Figure(chart).file();
}

}  // namespace wavescale::report
