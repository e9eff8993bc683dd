#include <algorithm>
#include <cmath>
#include <set>

#include <wavescale/report/markup.hpp>
#include <wavescale/report/ruler.hpp>

namespace wavescale::report {
namespace {

constexpr double ticks_wanted = 7;
constexpr std::size_t most_settings = 24;
/// Shares of an axis's length.
constexpr double margin = 0.03;
constexpr double overhang = 0.02;
constexpr double letter_width = 0.017;
constexpr std::size_t longest_category = 32;

/// Values that cannot be told apart get some room around them.
Range range_of(std::span<const double> values, bool log) {
  if (values.empty()) {
    return log ? Range{1, 10} : Range{0, 1};
  }
  const auto [low, high] = std::ranges::minmax(values);
  if (high - low > std::max(1e-9 * std::abs(high), 1e-300)) {
    return {low, high};
  }
  if (log) {
    return {low / 2, high * 2};
  }
  return std::abs(high) < 1e-290 ? Range{0, 1} : Range{low - std::abs(low) / 4, high + std::abs(high) / 4};
}

/// From at or below the range to at or above it.
std::vector<double> multiples_over(Range range, double step) {
  const double first = std::floor(range.low / step + 1e-9);
  std::vector<double> marks(static_cast<std::size_t>(std::ceil(range.high / step - 1e-9) - first) + 1);
  for (std::size_t mark = 0; mark < marks.size(); ++mark) {
    marks[mark] = (first + static_cast<double>(mark)) * step;
  }
  return marks;
}

/// Multiples of 1, 2 or 5 times a power of ten.
std::vector<double> even_marks(Range range, double least_step) {
  const double rough = std::max((range.high - range.low) / ticks_wanted, least_step);
  const double decade = std::pow(10.0, std::floor(std::log10(rough)));
  double step = 10 * decade;
  for (const double multiple : {5.0, 2.0, 1.0}) {
    step = multiple * decade >= rough ? multiple * decade : step;
  }
  return multiples_over(range, step);
}

std::vector<double> log_marks(Range range) {
  const Range powers{std::log10(range.low), std::log10(range.high)};
  if (range.high < 4 * range.low) {
    return even_marks(range, 0);
  }
  std::vector<double> marks;
  const bool few_decades = powers.high - powers.low < 2.5;
  for (const double power : even_marks(powers, 1)) {
    for (const double multiple : few_decades ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0}) {
      marks.push_back(multiple * std::pow(10.0, power));
    }
  }
  while (marks.size() > 2 && marks[1] <= range.low) {
    marks.erase(marks.begin());
  }
  while (marks.size() > 2 && marks[marks.size() - 2] >= range.high) {
    marks.pop_back();
  }
  return marks;
}

/// Powers of two, or multiples of one, which are round numbers of KiB or MiB.
std::vector<double> size_marks(Range range, bool log) {
  const bool by_powers = log && range.high >= 4 * range.low;
  const Range span = by_powers ? Range{std::log2(range.low), std::log2(range.high)} : range;
  const double rough = (span.high - span.low) / ticks_wanted;
  std::vector<double> marks =
      multiples_over(span, by_powers ? std::ceil(rough) : std::exp2(std::ceil(std::log2(rough))));
  if (by_powers) {
    std::ranges::transform(marks, marks.begin(), [](double power) { return std::exp2(power); });
  }
  return marks;
}

std::vector<double> marks_over(Range range, Unit unit, bool log) {
  if (unit == Unit::bytes) {
    return size_marks(range, log);
  }
  return log ? log_marks(range) : even_marks(range, unit == Unit::index ? 1 : 0);
}

/// Whether someone would have typed it: a whole number, or one of few digits.
bool is_setting(double value) {
  return std::trunc(value) == value || show(value, Unit::none, 3) == show(value, Unit::none, typed_digits);
}

}  // namespace

double Ruler::fraction(double value) const {
  return log ? (std::log(value) - std::log(ends.low)) / (std::log(ends.high) - std::log(ends.low))
             : (value - ends.low) / (ends.high - ends.low);
}

Ruler round_ruler(std::span<const double> values, Unit unit, bool log) {
  const Range range = range_of(values, log);
  // A value just past a tick, as an error just under its bound is, should not cost a whole decade.
  const double slack = log ? std::pow(range.high, overhang) / std::pow(range.low, overhang) : 1;
  const std::vector<double> marks = marks_over({range.low * slack, range.high / slack}, unit, log);
  Ruler ruler{{std::min(marks.front(), range.low), std::max(marks.back(), range.high)}, log};
  for (const double mark : marks) {
    ruler.ticks.push_back({mark, show(mark, unit, typed_digits)});
  }
  return ruler;
}

Ruler tight_ruler(std::span<const double> values, Unit unit, bool log) {
  const Range range = range_of(values, log);
  const double room = margin * (log ? std::log(range.high) - std::log(range.low) : range.high - range.low);
  Ruler ruler{log ? Range{range.low / std::exp(room), range.high * std::exp(room)}
                  : Range{range.low - room, range.high + room},
              log};
  const std::set<double> distinct(values.begin(), values.end());
  const bool on_values = !distinct.empty() && distinct.size() <= (log ? most_settings : most_settings / 2) &&
                         unit != Unit::bytes && std::ranges::all_of(distinct, is_setting);
  for (const double mark :
       on_values ? std::vector(distinct.begin(), distinct.end()) : marks_over(range, unit, log)) {
    if (mark >= ruler.ends.low && mark <= ruler.ends.high) {
      ruler.ticks.push_back({mark, show(mark, unit, typed_digits)});
    }
  }
  // One spacing for all, so that settings which double lose every second label and not a few here and there.
  std::size_t longest = 0;
  for (const Tick& tick : ruler.ticks) {
    longest = std::max(longest, count_letters(tick.label));
  }
  double free_from = -1;
  std::erase_if(ruler.ticks, [&](const Tick& tick) {
    const bool crowded = ruler.fraction(tick.value) < free_from;
    free_from =
        crowded ? free_from : ruler.fraction(tick.value) + letter_width * static_cast<double>(longest + 1);
    return crowded;
  });
  return ruler;
}

Ruler category_ruler(std::span<const std::string> categories) {
  Ruler ruler{{-0.5, static_cast<double>(categories.size()) - 0.5}};
  for (const std::string& category : categories) {
    ruler.ticks.push_back({static_cast<double>(ruler.ticks.size()), shortened(category, longest_category)});
  }
  return ruler;
}

}  // namespace wavescale::report
