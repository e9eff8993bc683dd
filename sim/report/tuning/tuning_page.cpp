#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/report/fields.hpp>
#include <wavescale/report/tuning/tuning_page.hpp>

namespace wavescale::report {
namespace {

struct Technique {
  const char* key;
  const char* label;
};

constexpr auto techniques = std::to_array<Technique>({{"local", "local timing"},
                                                      {"barrier", "barrier first"},
                                                      {"timer", "timer object"},
                                                      {"enhanced_timer", "enhanced timer"}});

struct Measure {
  const char* key;
  const char* label;
  Unit unit;
  const char* meaning;
};

/// The first three are also drawn.
constexpr auto measures = std::to_array<Measure>(
    {{"loss", "time lost", Unit::percent,
      "How much longer a step takes with the choice than with the best candidate"},
     {"error", "error", Unit::percent, "The mean error of the predicted steps"},
     {"gap_error", "error of gaps", Unit::percent,
      "The mean error of the predicted steps, without the offset that all candidates share"},
     {"correlation", "rank correlation", Unit::none, "Spearman's, between predicted and true steps"},
     {"right", "right", Unit::percent, "How often the choice loses at most 0.1%"},
     {"search_cost", "search cost", Unit::percent,
      "How much longer the search takes than its steps would with the best candidate"}});

constexpr const char* intervals = "Whiskers are 95% confidence intervals over the seeds.";

double number(const Json& value) {
  return value.is_null() ? NAN : value.get<double>();
}

double mean(const Json& interval) {
  return number(interval.at("mean"));
}

Entry entry(const Json& interval) {
  if (std::isnan(mean(interval))) {
    return {};
  }
  return interval.at("ci").is_null() ? Entry(mean(interval))
                                     : Estimate{mean(interval), number(interval.at("ci"))};
}

Point point(std::size_t place, const Json& interval) {
  const double ci = number(interval.at("ci"));
  return {
      static_cast<double>(place), mean(interval),
      ci > 0 ? std::optional(Range{std::max(mean(interval) - ci, 0.0), mean(interval) + ci}) : std::nullopt};
}

const Json& figure(const Json& summary, const Technique& technique, const char* measure) {
  return summary.at("techniques").at(technique.key).at(measure);
}

std::string percent(const Json& interval) {
  return std::isnan(mean(interval)) ? "nothing" : show(mean(interval), Unit::percent, 2);
}

const Technique& least(const Json& summary, const char* measure) {
  return *std::ranges::min_element(techniques, {},
                                   [&](const Technique& one) { return mean(figure(summary, one, measure)); });
}

bool is_behind(const Json& summary, const Technique& technique) {
  constexpr double negligible = 1e-4;
  return mean(figure(summary, technique, "behind")) > negligible;
}

/// Such as "a, b and c".
std::string listed(std::span<const char* const> labels) {
  return labels.size() == 1
             ? labels.front()
             : fmt::format("{} and {}", fmt::join(labels.first(labels.size() - 1), ", "), labels.back());
}

std::string headline_of(const Json& summary) {
  const Technique& best = least(summary, "loss");
  std::vector<const char*> winners;
  for (const Technique& one : techniques) {
    if (&one == &best || !is_behind(summary, one)) {
      winners.push_back(one.label);
    }
  }
  const std::string loss = percent(figure(summary, best, "loss"));
  if (winners.size() == techniques.size()) {
    return fmt::format("All four techniques choose equally well, and lose {}", loss);
  }
  return fmt::format("The best choices come from {}, and lose {}", listed(winners), loss);
}

std::vector<std::string> finding_of(const Json& summary) {
  std::vector<const char*> clearly_worse;
  std::vector<const char*> unsettled;
  for (const Technique& one : techniques) {
    if (const Json& behind = figure(summary, one, "behind"); is_behind(summary, one)) {
      (mean(behind) > number(behind.at("ci")) ? clearly_worse : unsettled).push_back(one.label);
    }
  }
  std::vector sentences{fmt::format("Over {} and {}, a choice by lot would lose {}.",
                                    counted(summary.at("cases"), "case"),
                                    counted(summary.at("seeds"), "seed"), percent(summary.at("blind_loss")))};
  if (!clearly_worse.empty()) {
    sentences.push_back(fmt::format("Worse with 95% confidence: {}.", listed(clearly_worse)));
  }
  if (!unsettled.empty()) {
    sentences.push_back(fmt::format("Worse here, but perhaps by chance: {}.", listed(unsettled)));
  }
  const Technique& closest = least(summary, "error");
  const Technique& truest = least(summary, "gap_error");
  sentences.push_back(
      fmt::format("The least error in a step's time is {} ({}), and in the gaps between candidates {} ({}).",
                  percent(figure(summary, closest, "error")), closest.label,
                  percent(figure(summary, truest, "gap_error")), truest.label));
  return sentences;
}

Table techniques_table(const Json& summary) {
  Table table{.title = "Techniques",
              .caption = "Means, with 95% confidence intervals over the seeds.",
              .columns = {{"technique"}},
              .wide = true};
  for (const Measure& measure : measures) {
    table.columns.push_back({measure.label, measure.unit, measure.meaning});
  }
  for (const Technique& technique : techniques) {
    Row& row = table.rows.emplace_back(Row{{technique.label}});
    for (const Measure& measure : measures) {
      row.entries.push_back(entry(figure(summary, technique, measure.key)));
    }
  }
  return table;
}

Chart chart_by(const Json& groups, const std::string& key, const Measure& measure) {
  std::string name = fmt::format("{}-by-{}", measure.key, key);
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  Chart chart{.name = name,
              .title = fmt::format("By {}: {}", key, measure.label),
              .caption = fmt::format("{}. {}", measure.meaning, intervals),
              .x = {key},
              .y = {measure.label, measure.unit, Scale::linear},
              .bars = true};
  for (const Technique& technique : techniques) {
    chart.series.push_back({technique.label});
  }
  for (const Json& group : groups) {
    if (group.at("key") != key) {
      continue;
    }
    for (std::size_t index = 0; index < techniques.size(); ++index) {
      chart.series[index].points.push_back(
          point(chart.x.categories.size(), figure(group.at("summary"), techniques[index], measure.key)));
    }
    chart.x.categories.push_back(group.at("value").is_null() ? "default"
                                                             : spell(entry_of(group.at("value"))));
  }
  return chart;
}

/// In the order of their true times.
std::vector<Json> candidates_of(const Json& one) {
  std::vector<Json> candidates = one.at("candidates");
  std::ranges::stable_sort(candidates, {},
                           [](const Json& candidate) { return mean(candidate.at("true_s")); });
  return candidates;
}

Chart predictions_chart(const std::vector<Json>& candidates) {
  Chart chart{.title = "Predicted and true steps",
              .caption = fmt::format("A technique chooses the candidate at its lowest point. {}", intervals),
              .x = {"candidate, the truly quickest first"},
              .y = {"step", Unit::seconds, Scale::linear},
              .wide = true};
  for (const Technique& technique : techniques) {
    chart.series.push_back({technique.label});
  }
  chart.series.push_back({.name = "long run", .pattern = 1});
  for (const Json& candidate : candidates) {
    const std::size_t place = chart.x.categories.size();
    chart.x.categories.push_back(candidate.at("name"));
    for (std::size_t index = 0; index < techniques.size(); ++index) {
      chart.series[index].points.push_back(
          point(place, candidate.at("predicted_s").at(techniques[index].key)));
    }
    chart.series.back().points.push_back(point(place, candidate.at("true_s")));
  }
  return chart;
}

Table candidates_table(const std::vector<Json>& candidates) {
  Table table{
      .title = "Candidates",
      .caption = "Under each technique, with how many seeds it chose the candidate.",
      .columns = {{"candidate"}, {"true step", Unit::seconds, "", 4}, {"over the best", Unit::percent}},
      .wide = true};
  for (const Technique& technique : techniques) {
    table.columns.push_back({technique.label});
  }
  for (const Json& candidate : candidates) {
    const double step_s = mean(candidate.at("true_s"));
    const double best_s = mean(candidates.front().at("true_s"));
    Row& row = table.rows.emplace_back(
        Row{{entry_of(candidate.at("name")), step_s, best_s > 0 ? step_s / best_s - 1 : 0}});
    for (const Technique& technique : techniques) {
      row.entries.push_back(entry_of(candidate.at("chosen").at(technique.key)));
    }
  }
  return table;
}

std::string id_of(std::size_t index) {
  return fmt::format("case-{}", index + 1);
}

Section case_section(const Json& one) {
  const std::vector<Json> candidates = candidates_of(one);
  Section section{
      .heading = one.at("description"),
      .paragraphs = {fmt::format("{} on {} for {}, on the engine {}.",
                                 spell(entry_of(one.at("config").at("workload").at("kind"))),
                                 counted(one.at("ranks"), "rank"), counted(one.at("steps"), "step"),
                                 spell(entry_of(one.at("engine"))))},
      .blocks = {predictions_chart(candidates), candidates_table(candidates)}};
  for (const Json& note : one.at("notes")) {
    section.paragraphs.push_back(fmt::format("Note: {}.", note.get<std::string>()));
  }
  return section;
}

Table cases_table(const Json& cases) {
  Table table{.title = "Time lost in each case",
              .columns = {{"case"}, {"best"}, {"by lot", Unit::percent}},
              .wide = true};
  for (const Technique& technique : techniques) {
    table.columns.push_back({technique.label, Unit::percent});
  }
  for (const Json& one : cases) {
    Row row{{entry_of(one.at("description")), entry_of(candidates_of(one).at(0).at("name")),
             entry_of(one.at("summary").at("blind_loss").at("mean"))},
            id_of(table.rows.size())};
    for (const Technique& technique : techniques) {
      row.entries.push_back(entry_of(figure(one.at("summary"), technique, "loss").at("mean")));
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

Page page_of(const Json& findings) {
  const Json& summary = findings.at("summary");
  const std::string title = findings.at("title");
  Page page{.title = title.empty() ? "tuning" : title,
            .headline = headline_of(summary),
            .finding = finding_of(summary)};
  for (const Technique& technique : techniques) {
    page.tiles.push_back(
        {fmt::format("Lost by {}", technique.label), percent(figure(summary, technique, "loss")),
         fmt::format("right in {} of searches", percent(figure(summary, technique, "right")))});
  }
  page.sections.push_back({.heading = "How each technique does", .blocks = {techniques_table(summary)}});

  const Json& cases = findings.at("cases");
  if (cases.size() == 1) {
    Section& section = page.sections.emplace_back(case_section(cases.front()));
    section.heading = "Predictions";
    std::get<Chart>(section.blocks.front()).name = "predictions";
    return page;
  }
  for (const std::string& key : findings.at("vary").get<std::vector<std::string>>()) {
    Section section{.heading = fmt::format("By {}", key)};
    for (const Measure& measure : std::span(measures).first(3)) {
      section.blocks.emplace_back(chart_by(findings.at("groups"), key, measure));
    }
    if (std::get<Chart>(section.blocks.front()).x.categories.size() > 1) {
      page.sections.push_back(std::move(section));
    }
  }
  page.sections.push_back({.heading = "All cases", .blocks = {cases_table(cases)}});
  for (std::size_t index = 0; index < cases.size(); ++index) {
    Section& section = page.sections.emplace_back(case_section(cases[index]));
    section.id = id_of(index);
    section.blocks.emplace_back(techniques_table(cases[index].at("summary")));
  }
  return page;
}

}  // namespace

Page tuning_page(const std::filesystem::path& file) {
  try {
    return page_of(read_document(file));
  } catch (const Json::exception& error) {
    throw InputError("{} is damaged: {}", file.string(), error.what());
  }
}

}  // namespace wavescale::report
