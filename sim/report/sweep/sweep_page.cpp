#include <algorithm>

#include <fmt/format.h>

#include <wavescale/base/units.hpp>
#include <wavescale/report/entries.hpp>
#include <wavescale/report/study_pages.hpp>
#include <wavescale/report/sweep/sweep.hpp>

namespace wavescale::report {
namespace {

constexpr std::size_t fits_in_words = 4;

using sweep::Status;

/// Such as "4 failed"; empty for none.
std::string count_of(const sweep::Table& table, Status status) {
  static const std::map<Status, const char*> words{
      {Status::unmet, "missed an expectation"}, {Status::failed, "failed"}, {Status::pending, "not yet run"}};
  return table.count(status) > 0 ? fmt::format("{} {}", format_count(table.count(status)), words.at(status))
                                 : "";
}

std::string progress_of(const sweep::Table& table) {
  const std::size_t done = table.count(Status::done);
  std::string text = fmt::format("{} of {} done", format_count(done), counted(table.rows.size(), "case"));
  for (const Status status : {Status::unmet, Status::failed, Status::pending}) {
    if (table.count(status) > 0) {
      text += ", " + count_of(table, status);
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
      const std::string least = show(values.front(), describe_key(key).unit, 2);
      const std::string most = show(values.back(), describe_key(key).unit, 2);
      tiles.push_back({label, least == most ? least : fmt::format("{} – {}", least, most),
                       fmt::format("over {}", counted(values.size(), "case"))});
    }
  }
  return tiles;
}

/// None for a chart with no fit, or with too many for a sentence.
std::optional<std::string> describe_fits(const Chart& chart) {
  std::vector<std::string> exponents;
  for (const Series& series : chart.series) {
    if (series.fit) {
      exponents.push_back(
          fmt::format("{}{}{}", show_exponent(*series.fit), series.name.empty() ? "" : " for ", series.name));
    }
  }
  if (exponents.empty() || exponents.size() > fits_in_words) {
    return std::nullopt;
  }
  return fmt::format("{}: it goes as {} to the power {}.", chart.title, chart.x.label,
                     fmt::join(exponents, "; "));
}

/// The value that all cases with a result have for the key, if there are several and they agree.
std::optional<Entry> common_value(const Sweep& sweep, const std::string& key) {
  std::vector<Entry> values;
  for (const Case& one : sweep.cases) {
    if (one.has_result()) {
      values.push_back(one[key]);
    }
  }
  const bool agree =
      values.size() > 1 && std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
  return agree ? std::optional(values.front()) : std::nullopt;
}

Table table_of(const Sweep& sweep, const std::vector<std::string>& keys, bool (*wanted)(const Case&)) {
  Table table{.wide = true};
  for (const std::string& key : keys) {
    const bool varied = std::ranges::count(sweep.vary, key) > 0;
    table.columns.push_back(
        {.heading = key, .unit = describe_key(key).unit, .digits = varied ? typed_digits : 3, .key = varied});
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

/// The columns that tell the cases apart go into one table, and the others into a list.
void add_tables(const Sweep& sweep, Page& page) {
  std::vector<std::string> keys;
  KeyedEntries common;
  for (const std::string& key : sweep.columns) {
    const bool names_case = key == "id" || key == "status" || std::ranges::count(sweep.vary, key) > 0;
    if (key == "message" || key == "rerun" || sweep.values_of(key) == std::vector<Entry>(1)) {
      continue;
    }
    if (const auto value = common_value(sweep, key); value && !names_case) {
      common.emplace_back(key, *value);
    } else {
      keys.push_back(key);
    }
  }
  page.sections.push_back(
      {.heading = "All cases", .blocks = {table_of(sweep, keys, [](const Case&) { return true; })}});
  if (!common.empty()) {
    page.sections.push_back(
        {.heading = "The same in every result", .blocks = {entries_table("", common, 6)}, .folded = true});
  }
}

}  // namespace

Page page_of(const sweep::Table& table) {
  const Sweep sweep = sweep_of(table);
  const std::string varied = sweep.vary.empty() ? "nothing" : fmt::format("{}", fmt::join(sweep.vary, ", "));
  Page page{.title = sweep.title.empty() ? "sweep" : sweep.title,
            .headline = sweep.title.empty() ? fmt::format("A sweep over {}", varied) : sweep.title,
            .finding = {fmt::format("{}. They vary {}.", progress_of(table), varied)},
            .tiles = tiles_of(sweep)};

  Section charts{.heading = "Charts"};
  for (const ChartSpec& spec : sweep.charts.empty() ? default_charts(sweep) : sweep.charts) {
    Chart chart = draw(sweep, spec);
    if (const auto fits = describe_fits(chart); fits && page.finding.size() <= fits_in_words) {
      page.finding.push_back(*fits);
    }
    charts.blocks.emplace_back(std::move(chart));
  }
  if (!charts.blocks.empty()) {
    page.sections.push_back(std::move(charts));
  }
  std::vector<std::string> keys = sweep.vary;
  keys.insert(keys.begin(), {"id", "status"});
  keys.insert(keys.end(), {"message", "rerun"});
  const Table troubled = table_of(sweep, keys, [](const Case& one) {
    return one.status() == Status::failed || one.status() == Status::unmet;
  });
  if (!troubled.rows.empty()) {
    page.sections.push_back(
        {.heading = "Cases that need attention",
         .blocks = {troubled},
         .linked_from = {count_of(table, Status::unmet), count_of(table, Status::failed)}});
  }
  add_tables(sweep, page);
  return page;
}

}  // namespace wavescale::report
