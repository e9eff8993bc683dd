#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <wavescale/load/exact_file.hpp>
#include <wavescale/load/files/npy.hpp>
#include <wavescale/load/layout.hpp>
#include <wavescale/load/tile_goal.hpp>
#include <wavescale/report/load/call_paths.hpp>
#include <wavescale/report/load/finding.hpp>
#include <wavescale/report/load/heat_map_builder.hpp>
#include <wavescale/report/load/region_section.hpp>
#include <wavescale/report/load/wording.hpp>
#include <wavescale/report/markup.hpp>

namespace wavescale::report {
namespace {

constexpr std::size_t most_curve_points = 512;
constexpr std::size_t runs_in_table = 4;
/// The quotient of the largest load and the usual largest at which a linear axis shows nothing but the spike.
constexpr double spike = 12;
/// Up to so many heavy ranks count as single ones.
constexpr std::size_t few_ranks = 5;

/// Empty for exact values.
std::string accuracy_of(const Settings& settings, const Figures& figures, Unit unit, double largest_error) {
  const TileGoal goal = goal_for(settings, figures);
  const std::string measured = fmt::format("each is within {}", show(rounded_up(largest_error), unit));
  if (largest_error == 0 ||
      (goal.kind == TileGoal::Kind::lossless && settings.bound.kind != Bound::Kind::none)) {
    return "";
  }
  switch (goal.kind) {
    case TileGoal::Kind::rmse:
      return fmt::format("their RMS error is at most {}{}", show(rounded_up(goal.tolerance), unit),
                         std::isfinite(largest_error) ? fmt::format(", and {}", measured) : "");
    case TileGoal::Kind::absolute:
      return fmt::format("each is within {}", show(rounded_up(goal.tolerance), unit));
    case TileGoal::Kind::relative:
      return fmt::format("each is within {}", show(rounded_up(goal.tolerance), Unit::percent));
    default:
      return std::isfinite(largest_error) ? measured : "the archive has no bound";
  }
}

std::vector<Landmark> landmarks_of(const analysis::RegionAnalysis& region) {
  const Wording& words = wording_of(region.name);
  std::vector<Landmark> marks{{region.figures.busiest_rank, std::string(words.top)}};
  if (region.figures.max.rank != region.figures.busiest_rank) {
    marks.push_back({region.figures.max.rank, "largest cell"});
  }
  if (count_ranks(region.heavy_ranks) <= few_ranks) {
    for (const Interval& run : region.heavy_ranks) {
      for (std::size_t rank = run.begin; rank < run.end; ++rank) {
        if (std::ranges::count(marks, rank, &Landmark::rank) == 0) {
          marks.push_back({rank, std::string(words.high)});
        }
      }
    }
  }
  return marks;
}

bool has_spike(const analysis::RegionAnalysis& region) {
  std::vector<double> maxima(region.steps.size());
  std::ranges::transform(region.steps, maxima.begin(),
                         [](const analysis::StepLoad& step) { return step.max.value; });
  const auto usual = maxima.begin() + static_cast<std::ptrdiff_t>((maxima.size() - 1) * 9 / 10);
  std::ranges::nth_element(maxima, usual);
  return region.figures.min.value >= 0 && *usual > 0 && region.figures.max.value > spike * *usual;
}

std::string of_a_rank(const analysis::RegionAnalysis& region) {
  return fmt::format("{} of a rank", wording_of(region.name).value);
}

/// Logarithmic where a spike, or the maxima as a whole, would flatten the rest.
Axis load_axis(const analysis::RegionAnalysis& region, Unit unit) {
  const Figures& figures = region.figures;
  const bool steep = has_spike(region) || (figures.min.value > 0 && figures.step_load_balance() < 1 / spike);
  return {of_a_rank(region), unit, steep ? Scale::log : Scale::linear};
}

Chart steps_chart(const analysis::RegionAnalysis& region, const HeatMap& map, bool exact) {
  const std::size_t pooled = divide_up(map.steps, most_curve_points);
  Series largest{.name = "maximum", .mark = Mark::curve, .hue = 1};
  Series mean{.name = "mean", .mark = Mark::curve, .hue = 0};
  Series least{.name = "minimum", .mark = Mark::curve, .hue = 2};
  auto next = region.steps.begin();
  for (std::size_t begin = 0; begin < map.steps; begin += pooled) {
    const auto end =
        std::ranges::lower_bound(next, region.steps.end(), begin + pooled, {}, &analysis::StepLoad::step);
    const std::span<const analysis::StepLoad> steps(std::exchange(next, end), end);
    for (Series* series : {&largest, &mean, &least}) {
      series->points.push_back({static_cast<double>(begin), NAN});
    }
    if (steps.empty()) {
      continue;
    }
    const analysis::StepLoad top =
        std::ranges::max(steps, {}, [](const analysis::StepLoad& step) { return step.max.value; });
    largest.points.back().y = top.max.value;
    largest.points.back().note =
        fmt::format("rank {}{}", top.slowest_rank, pooled == 1 ? "" : fmt::format(" in step {}", top.step));
    least.points.back().y =
        std::ranges::min(steps, {}, [](const analysis::StepLoad& step) { return step.min.value; }).min.value;
    mean.points.back().y = 0;
    for (const analysis::StepLoad& step : steps) {
      mean.points.back().y += step.mean.value / static_cast<double>(steps.size());
    }
  }
  Chart chart{.title = capitalised(fmt::format("{} in each step", wording_of(region.name).value)),
              .caption = fmt::format(
                  "{}{}", pooled == 1 ? "" : fmt::format("A point spans {} steps. ", pooled),
                  exact ? "From exact values." : fmt::format("From decoded values: {}.", map.accuracy)),
              .x = {"step", Unit::index},
              .y = load_axis(region, map.unit),
              .series = {largest, mean, least}};
  if (is_uneven(region.figures) && region.episodes.size() <= runs_in_table) {
    for (const analysis::Episode& episode : region.episodes) {
      if (episode.balance_before) {
        chart.x.guides.push_back({static_cast<double>(episode.steps.begin),
                                  &episode == region.episodes.data() ? "imbalance sets in" : "again"});
      }
    }
  }
  return chart;
}

std::string class_name(std::size_t index) {
  return {static_cast<char>('A' + index)};
}

Chart classes_chart(const analysis::RegionAnalysis& region, const HeatMap& map) {
  Chart chart{.title = "Classes of ranks",
              .caption = fmt::format(
                  "The mean {}{} of ranks that follow a like course, in up to 16 stretches of the run.",
                  map.accuracy.empty() ? "" : "decoded ", map.value),
              .x = {"step", Unit::index},
              .y = {of_a_rank(region), map.unit, has_spike(region) ? Scale::log : Scale::linear}};
  for (const analysis::RankClass& rank_class : region.classes) {
    Series series{fmt::format("{}: {}", class_name(chart.series.size()), counted(rank_class.size, "rank"))};
    const std::size_t stretches = rank_class.course.size();
    for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
      const std::size_t middle =
          (stretch * map.steps / stretches + (stretch + 1) * map.steps / stretches - 1) / 2;
      series.points.push_back({static_cast<double>(middle), rank_class.course[stretch]});
    }
    chart.series.push_back(std::move(series));
  }
  return chart;
}

Table classes_table(const analysis::RegionAnalysis& region, Unit unit) {
  Table table{.title = "Who is in each class",
              .columns = {{"class"},
                          {"ranks"},
                          {.heading = fmt::format("mean {}", wording_of(region.name).value),
                           .unit = unit,
                           .meaning = "Of a rank in a step",
                           .bar = true},
                          {"typical rank", Unit::index},
                          {.heading = "members", .meaning = "The longest runs of ranks"}},
              .wide = true};
  for (const analysis::RankClass& one : region.classes) {
    table.rows.push_back({{class_name(table.rows.size()), static_cast<double>(one.size), one.mean_load,
                           static_cast<double>(one.typical_rank), list_ranks(one.members, runs_in_table)}});
  }
  return table;
}

Table ranks_table(const analysis::RegionAnalysis& region, Unit unit) {
  Table table{
      .title = capitalised(fmt::format("{}s", wording_of(region.name).top_rank)),
      .caption = region.worst_ranks.back().total.bound == 0
                     ? ""
                     : "± is the worst case that the archive's error allows. Figures without it are exact.",
      .columns = {{"rank", Unit::index}, {.heading = "total", .unit = unit, .bar = true}}};
  for (const auto& [rank, total] : region.worst_ranks) {
    table.rows.push_back({{static_cast<double>(rank), total}});
  }
  return table;
}

Table steps_table(const analysis::RegionAnalysis& region, Unit unit, bool exact) {
  const Wording& words = wording_of(region.name);
  Table table{
      .title = "Worst steps",
      .caption = exact ? ""
                       : fmt::format("An archive with a step summary makes these exact, and the {} certain.",
                                     words.top_of_step),
      .columns = {{"step", Unit::index},
                  {.heading = std::string(words.excess), .unit = unit, .meaning = "Maximum minus mean"},
                  {"mean", unit},
                  {std::string(words.top_of_step), Unit::index}}};
  for (const analysis::StepLoad& step : region.worst_steps) {
    table.rows.push_back({{static_cast<double>(step.step), step.time_lost, step.mean,
                           static_cast<double>(step.slowest_rank)}});
  }
  return table;
}

std::optional<NpyRows> exact_loads(const Subject& subject, std::string_view region) {
  if (subject.setting("/keep_exact") != "true") {
    return std::nullopt;
  }
  const std::filesystem::path file = exact_file(subject.folder, region);
  if (!std::filesystem::exists(file)) {
    return std::nullopt;
  }
  return NpyRows(file, subject.archive.ranks(), subject.archive.steps());
}

/// `archive` is the subject's, or holds sums of its regions.
RegionView view_in(const Subject& subject, const Archive& archive, std::size_t region,
                   std::size_t most_values, unsigned threads) {
  const bool is_sum = &archive != &subject.archive;
  const RegionInfo& info = archive.region(region);
  const Figures& figures = info.figures;
  const Unit unit = subject.unit_of(info.name);
  std::optional<NpyRows> exact = is_sum ? std::nullopt : exact_loads(subject, info.name);
  HeatMapBuilder builder(archive.ranks(), archive.steps(), figures, exact.has_value(), most_values);
  analysis::AnalysisOptions options{.threads = threads, .every_step = true};
  options.watch = [&](const analysis::SeenRank& seen) {
    builder.add(seen, exact ? exact->row(seen.rank) : std::span<const double>());
  };
  if (!is_sum && subject.run && region < subject.run->regions.size() &&
      std::isfinite(subject.run->regions[region].max)) {
    const double measured = subject.run->regions[region].max;
    options.largest_error = measured * figures.max.value - measured * figures.min.value;
  }
  RegionView view{analysis::analyze_region(archive, region, options), {.heading = short_name(info.name)}};
  const analysis::RegionAnalysis& analysis = view.analysis;
  const bool is_lossy = subject.archive.settings().bound.kind != Bound::Kind::lossless;
  const std::string accuracy = is_sum && is_lossy
                                   ? "each is a sum of several"
                                   : accuracy_of(archive.settings(), figures, unit, options.largest_error);
  view.section.paragraphs = explain(analysis, unit, !accuracy.empty());
  if (figures.min.value == figures.max.value) {
    return view;
  }

  HeatMap map = builder.finish(analysis.classes);
  map.unit = unit;
  map.value = wording_of(info.name).value;
  map.top_rank = wording_of(info.name).top_rank;
  if (!is_sum) {
    map.exact_cells = {{figures.min.rank, figures.min.step}, {figures.max.rank, figures.max.step}};
  }
  map.accuracy = accuracy;
  map.landmarks = landmarks_of(analysis);
  // Among very many ranks some cell is high in every box, and that would hide a rank that is always slow.
  map.first_layer =
      count_ranks(analysis.heavy_ranks) <= few_ranks && !has_spike(analysis) ? "busiest" : "largest";
  view.values = builder.values();
  const bool exact_steps = accuracy.empty() || archive.settings().step_summary;
  Chart steps = steps_chart(analysis, map, exact_steps);
  steps.wide = analysis.classes.size() < 2;
  view.section.blocks = {map, steps};
  if (!steps.wide) {
    view.section.blocks.emplace_back(classes_chart(analysis, map));
    view.section.blocks.emplace_back(classes_table(analysis, unit));
  }
  if (time_lost(figures) > 0) {
    view.section.blocks.emplace_back(ranks_table(analysis, unit));
    view.section.blocks.emplace_back(steps_table(analysis, unit, exact_steps));
  }
  if (auto paths = call_paths_of(subject, info.name)) {
    view.section.blocks.emplace_back(std::move(*paths));
  }
  return view;
}

}  // namespace

RegionView view_region(const Subject& subject, std::size_t region, std::size_t most_values,
                       unsigned threads) {
  return view_in(subject, subject.archive, region, most_values, threads);
}

RegionView view_work(const Subject& subject, const diagnosis::Balance& balance,
                     std::optional<std::size_t> region, std::size_t most_values, unsigned threads) {
  for (std::size_t sum = region ? 1 : 0; balance.sums && sum < balance.sums->regions().size(); ++sum) {
    if (!region || balance.sums->region(sum).name == subject.archive.region(*region).name) {
      return view_in(subject, *balance.sums, sum, most_values, threads);
    }
  }
  return view_region(subject, region.value(), most_values, threads);
}

}  // namespace wavescale::report
