#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <wavescale/report/markup.hpp>
#include <wavescale/report/overlaps.hpp>

namespace wavescale::report {
namespace {

// Shares of an axis.
constexpr double indistinct = 0.005;
constexpr double letter_share = 0.025;
constexpr double label_height = 0.08;

constexpr int swell_step = 3;
constexpr int most_swell = 9;

bool coincide(const Plot& plot, const Trace& one, const Trace& other) {
  return !one.points.empty() &&
         std::ranges::equal(one.points, other.points, [&](const Point& a, const Point& b) {
           const bool both_gaps = std::isnan(a.y) && std::isnan(b.y);
           return both_gaps || std::hypot(plot.x.fraction(a.x) - plot.x.fraction(b.x),
                                          plot.y.fraction(a.y) - plot.y.fraction(b.y)) < indistinct;
         });
}

/// How many points, and pieces of lines between them, lie in a box of shares of the axes.
int crossings(const Plot& plot, Range across, Range up) {
  constexpr int pieces = 32;
  int count = 0;
  for (const Trace& trace : plot.traces) {
    for (std::size_t index = 0; index < trace.points.size(); ++index) {
      const Point& from = trace.points[index];
      const Point& to = trace.points[trace.joined ? std::min(index + 1, trace.points.size() - 1) : index];
      for (int piece = 0; piece < pieces; ++piece) {
        const double share = static_cast<double>(piece) / pieces;
        const double x = std::lerp(plot.x.fraction(from.x), plot.x.fraction(to.x), share);
        const double y = std::lerp(plot.y.fraction(from.y), plot.y.fraction(to.y), share);
        count += x >= across.low && x <= across.high && y >= up.low && y <= up.high ? 1 : 0;
      }
    }
  }
  return count;
}

}  // namespace

void show_hidden_traces(Plot& plot) {
  std::vector<bool> seen(plot.traces.size());
  int groups = 0;
  for (std::size_t lowest = 0; lowest < plot.traces.size(); ++lowest) {
    std::vector<Trace*> group;
    for (std::size_t above = lowest; above < plot.traces.size(); ++above) {
      if (!seen[above] && coincide(plot, plot.traces[lowest], plot.traces[above])) {
        seen[above] = true;
        group.push_back(&plot.traces[above]);
      }
    }
    if (group.size() > 1) {
      ++groups;
      for (auto covering = std::ssize(group); Trace * trace : group) {
        trace->swell = std::min(swell_step * static_cast<int>(--covering), most_swell);
        trace->label += fmt::format(" [{}]", groups);
      }
    }
  }
  if (groups > 0) {
    plot.caption += " Series with the same number in brackets coincide, and the lower are drawn wider.";
  }
}

std::vector<LabelPlace> place_guide_labels(const Plot& plot, std::span<const Guide> guides) {
  constexpr auto places =
      std::to_array<LabelPlace>({{0, false}, {1, false}, {0, true}, {1, true}, {0.5, false}, {0.5, true}});
  std::vector<LabelPlace> chosen;
  for (const Guide& guide : guides) {
    const double width = std::min(letter_share * static_cast<double>(count_letters(guide.label) + 1), 1.0);
    chosen.push_back(std::ranges::min(places, {}, [&](const LabelPlace& place) {
      const double left = place.along * (1 - width);
      const double bottom = plot.y.fraction(guide.value) - (place.below ? label_height : 0);
      return std::pair(bottom < 0 || bottom + label_height > 1,
                       crossings(plot, {left, left + width}, {bottom, bottom + label_height}));
    }));
  }
  return chosen;
}

}  // namespace wavescale::report
