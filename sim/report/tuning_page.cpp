#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/report/entries.hpp>
#include <wavescale/report/study_pages.hpp>

namespace wavescale::report {
namespace {

using tuning::Candidate, tuning::CaseFindings, tuning::Mean, tuning::Performance;
using Measure = Mean Performance::*;

constexpr std::array<const char*, techniques.size()> technique_labels{"local timing", "barrier first",
                                                                      "timer object", "enhanced timer"};
constexpr std::array<std::size_t, techniques.size()> each_technique{0, 1, 2, 3};

/// The first three are also drawn.
constexpr std::array measures{&Performance::loss,        &Performance::error, &Performance::gap_error,
                              &Performance::correlation, &Performance::right, &Performance::search_cost};

constexpr const char* whiskers = "Whiskers are 95% confidence intervals over the seeds.";

/// Its key, unit and words.
fields::Field field_of(Measure measure) {
  static Performance blank;
  const Fields all = blank.fields();
  return *std::ranges::find(all, &(blank.*measure), [](const fields::Field& field) {
    return std::get<fields::Object>(field.value.target()).self;
  });
}

Range possible_values(Measure measure) {
  if (measure == &Performance::correlation || measure == &Performance::right) {
    return {measure == &Performance::right ? 0.0 : -1.0, 1};
  }
  return {0, HUGE_VAL};
}

Entry entry(const Mean& figure) {
  return std::isnan(figure.mean) || std::isnan(figure.ci) ? entry_of(figure.mean)
                                                          : analysis::Estimate{figure.mean, figure.ci};
}

Point point(std::size_t place, const Mean& figure) {
  return {static_cast<double>(place), figure.mean,
          figure.ci > 0
              ? std::optional(Range{std::max(figure.mean - figure.ci, 0.0), figure.mean + figure.ci})
              : std::nullopt};
}

std::string percent(const Mean& figure) {
  return std::isnan(figure.mean) ? "nothing" : show(figure.mean, Unit::percent, 2);
}

std::size_t least(const tuning::Summary& summary, Measure measure) {
  return std::ranges::min(each_technique, {},
                          [&](std::size_t one) { return (summary.techniques[one].*measure).mean; });
}

bool is_behind(const Performance& performance) {
  constexpr double negligible = 1e-4;
  return performance.behind.mean > negligible;
}

/// Such as "a, b and c".
std::string listed(std::span<const char* const> labels) {
  return labels.size() == 1
             ? labels.front()
             : fmt::format("{} and {}", fmt::join(labels.first(labels.size() - 1), ", "), labels.back());
}

std::string headline_of(const tuning::Summary& summary) {
  const std::size_t best = least(summary, &Performance::loss);
  std::vector<const char*> winners;
  for (const std::size_t one : each_technique) {
    if (one == best || !is_behind(summary.techniques[one])) {
      winners.push_back(technique_labels.at(one));
    }
  }
  const std::string loss = percent(summary.techniques[best].loss);
  if (winners.size() == techniques.size()) {
    return fmt::format("All four techniques choose equally well, and lose {}", loss);
  }
  return fmt::format("The best choices come from {}, and lose {}", listed(winners), loss);
}

std::vector<std::string> finding_of(const tuning::Summary& summary) {
  std::vector<const char*> clearly_worse;
  std::vector<const char*> unsettled;
  for (const std::size_t one : each_technique) {
    if (const Mean& behind = summary.techniques[one].behind; is_behind(summary.techniques[one])) {
      (behind.mean > behind.ci ? clearly_worse : unsettled).push_back(technique_labels.at(one));
    }
  }
  std::vector sentences{fmt::format("Over {} and {}, a choice by lot would lose {}.",
                                    counted(summary.cases, "case"), counted(summary.seeds, "seed"),
                                    percent(summary.blind_loss))};
  if (!clearly_worse.empty()) {
    sentences.push_back(fmt::format("Worse with 95% confidence: {}.", listed(clearly_worse)));
  }
  if (!unsettled.empty()) {
    sentences.push_back(fmt::format("Worse here, but perhaps by chance: {}.", listed(unsettled)));
  }
  const std::size_t closest = least(summary, &Performance::error);
  const std::size_t truest = least(summary, &Performance::gap_error);
  sentences.push_back(
      fmt::format("The least error in a step's time is {} ({}), and in the gaps between candidates {} ({}).",
                  percent(summary.techniques[closest].error), technique_labels.at(closest),
                  percent(summary.techniques[truest].gap_error), technique_labels.at(truest)));
  return sentences;
}

Table techniques_table(const tuning::Summary& summary) {
  Table table{.title = "Techniques",
              .caption = "Means, with 95% confidence intervals over the seeds.",
              .columns = {{"technique"}},
              .wide = true};
  for (const Measure measure : measures) {
    const fields::Field field = field_of(measure);
    table.columns.push_back({.heading = std::string(field.label),
                             .unit = field.unit,
                             .meaning = std::string(field.meaning),
                             .possible = possible_values(measure)});
  }
  for (const std::size_t technique : each_technique) {
    Row& row = table.rows.emplace_back(Row{{technique_labels.at(technique)}});
    for (const Measure measure : measures) {
      row.entries.push_back(entry(summary.techniques[technique].*measure));
    }
  }
  return table;
}

Chart chart_by(std::span<const tuning::CaseGroup> groups, const std::string& key, const Measure measure) {
  const fields::Field field = field_of(measure);
  std::string name = fmt::format("{}-by-{}", field.key, key);
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  Chart chart{.name = name,
              .title = fmt::format("By {}: {}", key, field.label),
              .caption = fmt::format("{}. {}", field.meaning, whiskers),
              .x = {key},
              .y = {std::string(field.label), field.unit, Scale::linear},
              .bars = true};
  for (const std::size_t technique : each_technique) {
    chart.series.push_back({technique_labels.at(technique)});
  }
  for (const tuning::CaseGroup& group : groups) {
    if (group.key != key) {
      continue;
    }
    for (std::size_t index = 0; index < techniques.size(); ++index) {
      chart.series[index].points.push_back(
          point(chart.x.categories.size(), group.summary.techniques[index].*measure));
    }
    chart.x.categories.push_back(group.value->is_null() ? "default" : spell(entry_of(*group.value)));
  }
  return chart;
}

/// In the order of their true times.
std::vector<Candidate> candidates_of(const CaseFindings& one) {
  std::vector<Candidate> candidates = one.candidates;
  std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) { return candidate.true_s.mean; });
  return candidates;
}

Chart predictions_chart(const std::vector<Candidate>& candidates) {
  Chart chart{.title = "Predicted and true steps",
              .caption = fmt::format("A technique chooses the candidate at its lowest point. {}", whiskers),
              .x = {"candidate, the truly quickest first"},
              .y = {"step", Unit::seconds, Scale::linear},
              .wide = true};
  for (const std::size_t technique : each_technique) {
    chart.series.push_back({technique_labels.at(technique)});
  }
  chart.series.push_back({.name = "long run", .pattern = 1});
  for (const Candidate& candidate : candidates) {
    const std::size_t place = chart.x.categories.size();
    chart.x.categories.push_back(candidate.name);
    for (std::size_t index = 0; index < techniques.size(); ++index) {
      chart.series[index].points.push_back(point(place, candidate.predicted_s[index]));
    }
    chart.series.back().points.push_back(point(place, candidate.true_s));
  }
  return chart;
}

Table candidates_table(const std::vector<Candidate>& candidates) {
  Table table{
      .title = "Candidates",
      .caption = "Under each technique, with how many seeds it chose the candidate.",
      .columns = {{"candidate"}, {"true step", Unit::seconds, "", 4}, {"over the best", Unit::percent}},
      .wide = true};
  for (const std::size_t technique : each_technique) {
    table.columns.push_back({technique_labels.at(technique)});
  }
  for (const Candidate& candidate : candidates) {
    const double step_s = candidate.true_s.mean;
    const double best_s = candidates.front().true_s.mean;
    Row& row = table.rows.emplace_back(Row{{candidate.name, step_s, best_s > 0 ? step_s / best_s - 1 : 0}});
    for (const std::size_t technique : each_technique) {
      row.entries.emplace_back(static_cast<double>(candidate.chosen[technique]));
    }
  }
  return table;
}

std::string id_of(std::size_t index) {
  return fmt::format("case-{}", index + 1);
}

Section case_section(const CaseFindings& one) {
  const std::vector<Candidate> candidates = candidates_of(one);
  Section section{
      .heading = one.description,
      .paragraphs = {fmt::format("{} on {} for {}, on the engine {}.", text_at(*one.config, "/workload/kind"),
                                 counted(static_cast<std::size_t>(one.ranks), "rank"),
                                 counted(static_cast<std::size_t>(one.steps), "step"), one.engine)},
      .blocks = {predictions_chart(candidates), candidates_table(candidates)}};
  for (const std::string& note : one.notes) {
    section.paragraphs.push_back(fmt::format("Note: {}.", note));
  }
  return section;
}

Table cases_table(std::span<const CaseFindings> cases) {
  Table table{.title = "Time lost in each case",
              .columns = {{"case"}, {"best"}, {"by lot", Unit::percent}},
              .wide = true};
  for (const std::size_t technique : each_technique) {
    table.columns.push_back({technique_labels.at(technique), Unit::percent});
  }
  for (const CaseFindings& one : cases) {
    Row row{{one.description, candidates_of(one).at(0).name, entry_of(one.summary.blind_loss.mean)},
            id_of(table.rows.size())};
    for (const std::size_t technique : each_technique) {
      row.entries.push_back(entry_of(one.summary.techniques[technique].loss.mean));
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace

Page page_of(const tuning::Findings& findings) {
  const tuning::Summary& summary = findings.summary;
  const std::string& title = findings.title;
  Page page{.title = title.empty() ? "tuning" : title,
            .headline = headline_of(summary),
            .finding = finding_of(summary)};
  for (const std::size_t technique : each_technique) {
    page.tiles.push_back(
        {fmt::format("Lost by {}", technique_labels.at(technique)),
         percent(summary.techniques[technique].loss),
         fmt::format("right in {} of searches", percent(summary.techniques[technique].right))});
  }
  page.sections.push_back({.heading = "How each technique does", .blocks = {techniques_table(summary)}});

  const std::vector<CaseFindings>& cases = findings.cases;
  if (cases.size() == 1) {
    Section& section = page.sections.emplace_back(case_section(cases.front()));
    section.heading = "Predictions";
    std::get<Chart>(section.blocks.front()).name = "predictions";
    return page;
  }
  for (const std::string& key : findings.vary) {
    Section section{.heading = fmt::format("By {}", key)};
    for (const Measure measure : std::span(measures).first(3)) {
      section.blocks.emplace_back(chart_by(findings.groups, key, measure));
    }
    if (std::get<Chart>(section.blocks.front()).x.categories.size() > 1) {
      page.sections.push_back(std::move(section));
    }
  }
  page.sections.push_back({.heading = "All cases", .blocks = {cases_table(cases)}});
  for (std::size_t index = 0; index < cases.size(); ++index) {
    Section& section = page.sections.emplace_back(case_section(cases[index]));
    section.id = id_of(index);
    section.blocks.emplace_back(techniques_table(cases[index].summary));
  }
  return page;
}

}  // namespace wavescale::report
