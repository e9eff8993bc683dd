#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/report/fields.hpp>
#include <wavescale/report/intervals_page.hpp>

namespace wavescale::report {
namespace {

/// Plain values have no known unit.
Unit unit_of(const Json& summary) {
  return summary.contains("ranks") ? Unit::seconds : Unit::none;
}

std::string shown(const Json& figure, Unit unit = Unit::none) {
  return figure.is_null() ? "undefined" : show(figure.get<double>(), unit);
}

std::string subject_of(const Json& summary) {
  const std::string name = summary.at("name");
  return summary.contains("platform") ? fmt::format("{} on {}", name, summary["platform"].get<std::string>())
                                      : name;
}

std::string describe_intervals(const Json& summary) {
  std::string text = counted(summary.at("count"), "interval");
  if (summary.contains("ranks")) {
    const std::string calls = summary.at("calls");
    text += fmt::format(" between {} calls of {}", calls == "all" ? "the communication" : "the " + calls,
                        summary.at("rank").is_null() ? counted(summary["ranks"], "rank")
                                                     : fmt::format("rank {}", summary["rank"].dump()));
  }
  text += fmt::format(" in {}", subject_of(summary));
  if (summary.contains("engine")) {
    text += fmt::format(", engine {}", summary["engine"].get<std::string>());
  }
  if (!summary.at("shortest").is_null()) {
    const Unit unit = unit_of(summary);
    text += fmt::format(": {}, and others from {} to {}; the mean is {}",
                        counted(summary.at("zeros"), "zero"), shown(summary["shortest"], unit),
                        shown(summary.at("longest"), unit), shown(summary.at("mean"), unit));
  }
  if (summary.at("resolution") > 0) {
    text += fmt::format(". The clock's tick is {}", shown(summary["resolution"], unit_of(summary)));
  }
  if (const double error = summary.value("time_error", 0.0); error > 0) {
    text += fmt::format(", and the trace keeps each time to {}", show(error, Unit::percent, 2));
  }
  return text + ".";
}

std::string describe_rival(const Json& comparison, std::string_view name) {
  if (comparison.at("log_ratio") == 0) {
    return fmt::format("no {} beats it", name);
  }
  return fmt::format("against the best {} its log-likelihood ratio is {:+.1f} (p = {:.2f})", name,
                     comparison["log_ratio"].get<double>(), comparison.at("p").get<double>());
}

std::vector<std::string> finding_of(const Json& summary) {
  std::vector<std::string> finding{describe_intervals(summary)};
  if (const Json& law = summary.at("power_law"); !law.at("alpha").is_null()) {
    finding.push_back(fmt::format(
        "The best power law covers the {} from {} on, at a Kolmogorov-Smirnov distance of {}; {}, and {}.",
        counted(law.at("tail"), "value"), shown(law.at("xmin"), unit_of(summary)), shown(law.at("distance")),
        describe_rival(law.at("lognormal"), "lognormal"),
        describe_rival(law.at("exponential"), "exponential")));
  }
  return finding;
}

std::vector<Tile> tiles_of(const Json& summary) {
  const Json& law = summary.at("power_law");
  const Json& period = summary.at("period");
  return {{"Exponent",
           law.at("alpha").is_null()
               ? "undefined"
               : fmt::format("{} ± {}", shown(law["alpha"]), show(law.at("standard_error"), Unit::none, 1)),
           law.at("verdict")},
          {"Burstiness", shown(summary.at("burstiness")), "-1 is a clock, 0 Poisson, 1 the limit"},
          {"Memory", shown(summary.at("memory")), "correlation of consecutive intervals"},
          {"Periodicity", shown(summary.at("periodicity"), Unit::percent),
           period.is_null()
               ? "it needs 32 intervals on a rank"
               : fmt::format("of the power, at a period of {} events; {} is in sharp peaks",
                             shown(period.at("events")), shown(period.at("line_share"), Unit::percent))},
          {"Dispersion", shown(summary.at("dispersion")), "standard deviation over mean"}};
}

Series curve_of(const Json& summary, const char* key, std::string name, Mark mark) {
  Series series{.name = std::move(name), .mark = mark};
  for (const Json& point : summary.at("curves").value(key, Json::array())) {
    series.points.push_back({point.at(0), point.at(1)});
  }
  return series;
}

Chart tail_of(const Json& summary) {
  const Json& law = summary.at("power_law");
  Chart chart{.name = "tail",
              .title = fmt::format("Intervals of {}", subject_of(summary)),
              .caption = "A power law is a straight line here.",
              .x = {"interval", unit_of(summary), Scale::log},
              .y = {"share at least as long", Unit::none, Scale::log},
              .series = {curve_of(summary, "survival", "intervals", Mark::points)}};
  if (!law.at("alpha").is_null()) {
    chart.x.guides = {{law.at("xmin"), "xmin"}};
    chart.series.push_back(
        curve_of(summary, "fit",
                 fmt::format("exponent {}: {}", shown(law["alpha"]), law.at("verdict").get<std::string>()),
                 Mark::curve));
  }
  return chart;
}

Chart plane_of(const Json& summary) {
  const Json ranks = summary.value("by_rank", Json::array());
  Chart chart{
      .name = "plane",
      .title = fmt::format("Burstiness and memory of {}", subject_of(summary)),
      .caption = "A Poisson process lies where the lines cross. Up to 256 evenly spaced ranks are shown.",
      .x = {.label = "memory", .scale = Scale::linear, .guides = {{0, "no memory"}}},
      .y = {.label = "burstiness", .scale = Scale::linear, .guides = {{0, "Poisson"}}},
      .series = {{.name = "ranks", .mark = Mark::points},
                 {.name = "pooled", .mark = Mark::points, .pattern = 1}}};
  const auto add = [](Series& series, const Json& figures, std::string note) {
    if (!figures.at("memory").is_null() && !figures.at("burstiness").is_null()) {
      series.points.push_back({.x = figures["memory"], .y = figures["burstiness"], .note = std::move(note)});
    }
  };
  for (const Json& rank : ranks) {
    add(chart.series[0], rank, fmt::format("rank {}", rank.at("rank").dump()));
  }
  add(chart.series[1], summary, "");
  return chart;
}

Chart spectrum_of(const Json& summary) {
  return {.name = "spectrum",
          .title = fmt::format("Spectrum of {}", subject_of(summary)),
          .caption = "Of the sequence of intervals. A cycle of n calls has peaks at the multiples of 1/n.",
          .x = {"cycles an event", Unit::none, Scale::linear},
          .y = {"share of the power", Unit::percent, Scale::linear},
          .series = {curve_of(summary, "spectrum", "", Mark::curve)}};
}

Chart fano_of(const Json& summary) {
  Chart chart{.name = "fano",
              .title = fmt::format("Fano factor of {}", subject_of(summary)),
              .caption = "The variance of a rank's count of events in a window, over its mean.",
              .x = {"window", unit_of(summary), Scale::log},
              .y = {.label = "Fano factor", .guides = {{1, "Poisson"}}},
              .series = {Series()}};
  for (const Json& point : summary.at("fano")) {
    chart.series[0].points.push_back({point.at("window"), point.at("factor")});
  }
  return chart;
}

Chart timeline_of(const Json& summary) {
  const Json& timeline = summary.at("curves").at("timeline");
  const double width = timeline.at("bin_width");
  Chart chart{.name = "timeline",
              .title = fmt::format("Events of {} over time", subject_of(summary)),
              .x = {"time", unit_of(summary), Scale::linear},
              .y = {fmt::format("events in {}", show(width, unit_of(summary))), Unit::none, Scale::linear},
              .series = {{.mark = Mark::curve}},
              .wide = true};
  for (double bin = 0.5; const Json& events : timeline.at("events")) {
    chart.series[0].points.push_back({bin * width, events});
    bin += 1;
  }
  return chart;
}

Row row_of(Entry first, const Json& figures, std::span<const Column> columns) {
  Row row{{std::move(first)}};
  for (const Column& column : columns.subspan(1)) {
    row.entries.push_back(entry_of(figures.value(column.heading, Json())));
  }
  return row;
}

Section tables_of(const Json& summary) {
  Table kinds{.title = "By kind of call",
              .caption = "Between a rank's calls of one kind.",
              .columns = {{"kind"},
                          {"count"},
                          {"zeros"},
                          {"mean", Unit::seconds},
                          {"burstiness"},
                          {"memory"},
                          {"dispersion"}},
              .wide = true};
  for (const auto& [name, figures] : summary.at("kinds").items()) {
    kinds.rows.push_back(row_of(name, figures, kinds.columns));
  }
  Table ranks{.title = "By rank",
              .caption = "These fits are untested; --rank tests one. ranks.csv has every rank.",
              .columns = kinds.columns,
              .wide = true};
  ranks.columns.front() = {"rank", Unit::index};
  ranks.columns.insert(
      ranks.columns.end(),
      {{"alpha"}, {"xmin", Unit::seconds}, {"tail"}, {"period"}, {"periodicity", Unit::percent}});
  for (const Json& rank : summary.at("by_rank")) {
    ranks.rows.push_back(row_of(entry_of(rank.at("rank")), rank, ranks.columns));
  }
  return {.heading = "Calls and ranks", .blocks = {kinds, ranks}};
}

/// Of the charts that have something to show.
void add_section(Page& page, std::string heading, std::vector<Chart> charts) {
  Section section{std::move(heading)};
  for (Chart& chart : charts) {
    std::erase_if(chart.series, [](const Series& series) { return series.points.empty(); });
    if (!chart.series.empty()) {
      section.blocks.emplace_back(std::move(chart));
    }
  }
  if (!section.blocks.empty()) {
    page.sections.push_back(std::move(section));
  }
}

}  // namespace

Page page_of_intervals(const Json& summary) {
  Page page{.title = fmt::format("Intervals of {}", subject_of(summary)),
            .headline = summary.at("power_law").at("finding"),
            .finding = finding_of(summary),
            .tiles = tiles_of(summary)};
  add_section(page, "Tail and bursts", {tail_of(summary), plane_of(summary)});
  add_section(page, "Rhythm", {spectrum_of(summary), fano_of(summary), timeline_of(summary)});
  if (summary.contains("ranks")) {
    page.sections.push_back(tables_of(summary));
  }
  if (!summary.at("notes").empty()) {
    page.sections.push_back(
        {.heading = "Notes", .paragraphs = summary["notes"].get<std::vector<std::string>>()});
  }
  return page;
}

Page intervals_page(const std::filesystem::path& file) try {
  return page_of_intervals(read_document(file));
} catch (const Json::exception& error) {
  throw InputError("{} is not as `wavescale intervals` writes it: {}", file.string(), error.what());
}

}  // namespace wavescale::report
