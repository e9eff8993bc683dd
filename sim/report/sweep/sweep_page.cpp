#include <algorithm>

#include <fmt/format.h>

#include <wavescale/base/units.hpp>
#include <wavescale/report/fields.hpp>
#include <wavescale/report/sweep/sweep_page.hpp>

namespace wavescale::report {
namespace {

constexpr std::size_t fits_in_words = 4;

std::size_t count_status(const Sweep& sweep, const std::string& status) {
  return static_cast<std::size_t>(
      std::ranges::count_if(sweep.cases, [&](const Case& one) { return spell(one["status"]) == status; }));
}

std::string progress_of(const Sweep& sweep) {
  const std::size_t done = count_status(sweep, "done");
  std::string text = fmt::format("{} of {} done", format_count(done), counted(sweep.cases.size(), "case"));
  for (const auto& [status, words] : {std::pair("unmet", "missed an expectation"),
                                      std::pair("failed", "failed"), std::pair("pending", "not yet run")}) {
    if (const std::size_t count = count_status(sweep, status); count > 0) {
      text += fmt::format(", {} {}", format_count(count), words);
    }
  }
  return text;
}

/// The values of a key among the cases with a result, in ascending order.
std::vector<double> results_of(const Sweep& sweep, std::string_view key) {
  std::vector<double> values;
  for (const Case& one : sweep.cases) {
    if (const auto* value = std::get_if<double>(&one[key]); value != nullptr && one.has_result()) {
      values.push_back(*value);
    }
  }
  std::ranges::sort(values);
  return values;
}

std::vector<Tile> tiles_of(const Sweep& sweep) {
  std::vector<Tile> tiles;
  for (const auto& [key, label] :
       {std::pair("ranks", "Ranks"), std::pair("data.ratio", "Compression ratio"),
        std::pair("error.nrmse", "Measured NRMSE"), std::pair("simulated.overhead", "Cost of measuring")}) {
    if (const std::vector<double> values = results_of(sweep, key); !values.empty()) {
      const std::string least = show(values.front(), unit_of_key(key), 2);
      const std::string most = show(values.back(), unit_of_key(key), 2);
      tiles.push_back({label, least == most ? least : fmt::format("{} – {}", least, most),
                       fmt::format("over {}", counted(values.size(), "case"))});
    }
  }
  return tiles;
}

std::vector<std::string> fits_of(const Chart& chart) {
  std::vector<std::string> sentences;
  for (const Series& series : chart.series) {
    if (const auto& law = series.fit) {
      sentences.push_back(fmt::format(
          "From {} to {}, {}{} goes as {} to the power {}.", show(law->x.low, chart.x.unit),
          show(law->x.high, chart.x.unit), chart.y.label,
          series.name.empty() ? "" : fmt::format(" ({})", series.name), chart.x.label, show_exponent(*law)));
    }
  }
  return sentences;
}

Table table_of(const Sweep& sweep, const std::vector<std::string>& keys, bool (*wanted)(const Case&)) {
  Table table{.wide = true};
  for (const std::string& key : keys) {
    table.columns.push_back({.heading = key,
                             .unit = unit_of_key(key),
                             .digits = std::ranges::count(sweep.vary, key) > 0 ? typed_digits : 3});
  }
  for (const Case& one : sweep.cases) {
    if (wanted(one)) {
      Row row{std::vector<Entry>(keys.size())};
      std::ranges::transform(keys, row.entries.begin(), [&](const std::string& key) { return one[key]; });
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

}  // namespace

Page sweep_page(const std::filesystem::path& file) {
  const Sweep sweep = read_sweep(file);
  const std::string varied = sweep.vary.empty() ? "nothing" : fmt::format("{}", fmt::join(sweep.vary, ", "));
  Page page{.title = sweep.title.empty() ? "sweep" : sweep.title,
            .headline = sweep.title.empty() ? fmt::format("A sweep over {}", varied) : sweep.title,
            .finding = {fmt::format("{}. They vary {}.", progress_of(sweep), varied)},
            .tiles = tiles_of(sweep)};

  Section charts{.heading = "Charts"};
  for (const ChartSpec& spec : sweep.charts.empty() ? default_charts(sweep) : sweep.charts) {
    Chart chart = draw(sweep, spec);
    const std::vector<std::string> fits = fits_of(chart);
    if (page.finding.size() == 1 && fits.size() <= fits_in_words) {
      page.finding.insert(page.finding.end(), fits.begin(), fits.end());
    }
    charts.blocks.emplace_back(std::move(chart));
  }
  if (!charts.blocks.empty()) {
    page.sections.push_back(std::move(charts));
  }
  const Table troubled = table_of(sweep, {"id", "status", "message", "rerun"}, [](const Case& one) {
    return spell(one["status"]) == "failed" || spell(one["status"]) == "unmet";
  });
  if (!troubled.rows.empty()) {
    page.sections.push_back({.heading = "Cases that need attention", .blocks = {troubled}});
  }
  std::vector<std::string> keys = sweep.columns;
  std::erase_if(keys, [&](const std::string& key) {
    return key == "message" || key == "rerun" || sweep.values_of(key) == std::vector<Entry>(1);
  });
  page.sections.push_back(
      {.heading = "All cases", .blocks = {table_of(sweep, keys, [](const Case&) { return true; })}});
  return page;
}

}  // namespace wavescale::report
