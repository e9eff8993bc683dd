#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <wavescale/base/text.hpp>
#include <wavescale/report/entries.hpp>
#include <wavescale/report/markup.hpp>
#include <wavescale/report/sweep/sweep.hpp>

namespace wavescale::report {
namespace {

/// As many as colours and patterns can tell apart.
constexpr std::size_t most_series = 32;
constexpr std::size_t patterns = 4;

using Keys = std::vector<std::string>;
using Cases = std::vector<const Case*>;

bool meets(const Case& one, const Condition& condition) {
  const Entry& entry = one[condition.key];
  if (condition.values.empty()) {
    const auto quantity = as_quantity(entry);
    return quantity && quantity->value >= condition.range.low && quantity->value <= condition.range.high;
  }
  return std::ranges::any_of(condition.values, [&](const Entry& value) {
    return canonical_key(spell(value)) == canonical_key(spell(entry));
  });
}

/// The cases that agree in these keys, in the order of their first.
std::vector<Cases> group_by(const Cases& cases, const Keys& keys) {
  std::map<std::vector<Entry>, std::size_t> places;
  std::vector<Cases> groups;
  for (const Case* one : cases) {
    std::vector<Entry> values(keys.size());
    std::ranges::transform(keys, values.begin(), [&](const std::string& key) { return (*one)[key]; });
    const std::size_t place = places.try_emplace(std::move(values), groups.size()).first->second;
    groups.resize(places.size());
    groups[place].push_back(one);
  }
  return groups;
}

Keys with(Keys keys, const std::string& key) {
  keys.push_back(key);
  return keys;
}

/// Counted from the first, so that equal values have exactly that mean.
double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), values.front(), [&](double sum, double value) {
    return sum + (value - values.front()) / static_cast<double>(values.size());
  });
}

class Drawing {
 public:
  Drawing(const Sweep& sweep, const ChartSpec& spec)
      : spec_(&spec), labels_(spec.labels), settings_(sweep.vary) {
    labels_.tell_apart(sweep.vary);
    labels_.tell_apart(spec.y);
    for (const Case& one : sweep.cases) {
      const auto has_number = [&](const std::string& key) {
        return std::holds_alternative<double>(one[key]);
      };
      if (one.has_result() && one[spec.x] != Entry() && std::ranges::any_of(spec.y, has_number) &&
          std::ranges::all_of(spec.where,
                              [&](const Condition& condition) { return meets(one, condition); })) {
        cases_.push_back(&one);
      }
    }
    if (std::ranges::count(with(spec.series, spec.x), seed_key) == 0) {
      std::erase(settings_, seed_key);
    }
    choose_x_axis();
    choose_series();
  }

  Chart chart() const {
    Chart chart{spec_->name, spec_->title, spec_->caption, x_, y_axis(), {}, spec_->bars};
    if (chart.title.empty()) {
      chart.title = capitalised(fmt::format("{} against {}", chart.y.label, chart.x.label));
    }
    const std::vector<Cases> groups = group_by(cases_, series_keys_);
    // Colour goes to the groups and pattern to the figures, unless there are too many figures for that.
    const bool hue_by_group = groups.size() > 1 && spec_->y.size() <= patterns;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      for (std::size_t figure = 0; figure < spec_->y.size(); ++figure) {
        Series series = series_of(groups[group], spec_->y[figure], groups.size() > 1);
        if (!spec_->bars) {
          series.hue = hue_by_group ? group : figure;
          series.pattern = hue_by_group ? figure : group;
        }
        if (!series.points.empty()) {
          chart.series.push_back(std::move(series));
        }
      }
    }
    chart.caption = std::string(trim(chart.caption + remarks(chart.series.size())));
    chart.series.resize(std::min(chart.series.size(), most_series));
    chart.wide = chart.series.size() > most_series / 2;
    return chart;
  }

 private:
  std::string describe(const Case& one, const Keys& keys) const {
    std::vector<std::string> parts;
    for (const std::string& key : keys) {
      if (one[key] != Entry()) {
        parts.push_back(labels_.of_setting(key, one[key]));
      }
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  void choose_x_axis() {
    x_ = spec_->x_axis;
    x_.label = x_.label.empty() ? labels_.of_key(spec_->x) : x_.label;
    x_.unit = describe_key(spec_->x).unit;
    const std::vector<Cases> groups = group_by(cases_, {spec_->x});
    const bool numeric = !spec_->bars && std::ranges::all_of(groups, [&](const Cases& group) {
      return as_quantity((*group.front())[spec_->x]).has_value();
    });
    for (const Cases& group : groups) {
      const Entry& entry = (*group.front())[spec_->x];
      if (numeric) {
        const auto [value, unit] = *as_quantity(entry);
        x_.unit = unit == Unit::none ? x_.unit : unit;
        places_[entry] = value;
      } else {
        places_[entry] = static_cast<double>(x_.categories.size());
        x_.categories.push_back(spec_->bars ? labels_.of_setting(spec_->x, entry)
                                            : labels_.of_value(spec_->x, entry));
      }
    }
  }

  /// Adds the varied keys without which two settings would fall on one place of one line.
  void choose_series() {
    series_keys_ = spec_->series;
    std::string along = spec_->x;
    if (std::ranges::count(settings_, along) == 0 && !settings_.empty() && x_.categories.empty()) {
      // x is measured. A line then follows whatever the series leave free or, without any, the finest key.
      if (!series_keys_.empty()) {
        return;
      }
      along = std::ranges::max(settings_, {}, [&](const std::string& key) {
        const std::size_t values = group_by(cases_, {key}).size();
        return std::pair(values > 1 && key.starts_with("codec."), values);
      });
    }
    for (const std::string& key : settings_) {
      const Keys place = with(series_keys_, along);
      if (group_by(cases_, with(place, key)).size() > group_by(cases_, place).size()) {
        series_keys_.push_back(key);
      }
    }
  }

  Axis y_axis() const {
    Axis y = spec_->y_axis;
    y.unit = describe_key(spec_->y.front()).unit;
    if (!std::ranges::all_of(spec_->y,
                             [&](const std::string& key) { return describe_key(key).unit == y.unit; })) {
      y.unit = Unit::none;
    }
    if (y.label.empty()) {
      const char* const common = y.unit == Unit::seconds ? "time" : "value";
      y.label = spec_->y.size() == 1 ? labels_.of_key(spec_->y.front()) : common;
    }
    return y;
  }

  std::optional<Point> point_of(const Cases& repeats, const std::string& key) const {
    std::vector<double> xs;
    std::vector<double> ys;
    for (const Case* one : repeats) {
      if (const auto* y = std::get_if<double>(&(*one)[key])) {
        xs.push_back(places_.at((*one)[spec_->x]));
        ys.push_back(*y);
      }
    }
    if (ys.empty()) {
      return std::nullopt;
    }
    Keys untold = settings_;
    std::erase_if(untold, [&](const std::string& one) {
      return one == spec_->x || std::ranges::count(series_keys_, one) > 0;
    });
    const auto [low, high] = std::ranges::minmax(ys);
    return Point{mean_of(xs), mean_of(ys), ys.size() > 1 ? std::optional(Range{low, high}) : std::nullopt,
                 describe(*repeats.front(), untold)};
  }

  Series series_of(const Cases& group, const std::string& key, bool one_of_many) const {
    const std::string setting = one_of_many ? describe(*group.front(), series_keys_) : "";
    const std::string figure = spec_->y.size() > 1 ? labels_.of_key(key) : "";
    Series series{
        .name = fmt::format("{}{}{}", setting, setting.empty() || figure.empty() ? "" : ": ", figure),
        .mark = x_.categories.empty() ? spec_->mark : Mark::points};
    for (const Cases& repeats :
         group_by(group, x_.categories.empty() ? settings_ : with(settings_, spec_->x))) {
      if (auto point = point_of(repeats, key)) {
        series.points.push_back(std::move(*point));
      }
    }
    std::ranges::stable_sort(series.points, {}, &Point::x);
    if (spec_->fit && x_.categories.empty()) {
      std::vector<Point> fitted = series.points;
      std::erase_if(fitted, [&](const Point& point) {
        return point.x < spec_->fit->low || point.x > spec_->fit->high;
      });
      series.fit = fit_power_law(fitted);
    }
    return series;
  }

  std::string remarks(std::size_t series) const {
    if (series == 0) {
      return " No finished case has these values.";
    }
    std::string text;
    if (const std::size_t most = std::ranges::max(group_by(cases_, settings_), {}, &Cases::size).size();
        most > 1) {
      text += fmt::format(" Each value is the mean of up to {} seeds, with their range.", most);
    }
    if (series > most_series) {
      text += fmt::format(R"( Only the first {} of {} series are drawn; narrow the chart with "where".)",
                          most_series, series);
    }
    return text;
  }

  const ChartSpec* spec_;
  Labels labels_;
  /// The varied keys that tell one setting from another, as a seed does not.
  Keys settings_;
  Keys series_keys_;
  Cases cases_;
  Axis x_;
  std::map<Entry, double> places_;
};

}  // namespace

Chart draw(const Sweep& sweep, const ChartSpec& spec) {
  return Drawing(sweep, spec).chart();
}

}  // namespace wavescale::report
