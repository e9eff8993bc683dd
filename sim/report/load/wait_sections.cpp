#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include <wavescale/report/load/call_paths.hpp>
#include <wavescale/report/load/verdict.hpp>
#include <wavescale/report/load/wait_sections.hpp>

namespace wavescale::report {
namespace {

constexpr std::size_t most_rows = 8;
constexpr std::size_t named_ranks = 3;

std::string first_ranks(const std::vector<diagnosis::RankSeconds>& ranks) {
  return fmt::format(
      "{}{}",
      fmt::join(ranks | std::views::take(named_ranks) | std::views::transform(&diagnosis::RankSeconds::rank),
                ", "),
      ranks.size() > named_ranks ? ", …" : "");
}

Section causes_section(const Subject& subject, const diagnosis::Findings& findings) {
  const Unit unit = subject.unit_of();
  Table causes{.caption =
                   "A region's part of the loss is its share of what the slowest rank of each step has "
                   "beyond the mean.",
               .columns = {{"region"},
                           {"ranks"},
                           {.heading = "adds to the loss", .unit = unit, .bar = true},
                           {"saved by balancing it", unit, "By a replay where there is a trace"}},
               .wide = true};
  Table functions{
      .title = "Where the slow ranks compute more",
      .caption = "From samples: CPU time in the function itself, on a slow rank beyond the others.",
      .columns = {{"function"}, {"line"}, {.heading = "more", .unit = Unit::seconds, .bar = true}, {"in"}},
      .wide = true};
  for (const diagnosis::Cause& cause : findings.causes) {
    causes.rows.push_back({{short_name(cause.region), ranks_of(cause), cause.time_lost, cause.time_saved}});
    for (const auto& [function, place, excess_s] : cause.functions) {
      functions.rows.push_back(
          {{function, place.substr(place.rfind('/') + 1), excess_s, short_name(cause.region)}});
    }
  }
  if (const auto saved = findings.program.time_saved) {
    causes.caption += fmt::format(" Balancing all regions would save {}.", show(*saved, Unit::seconds));
  }
  Section section{.heading = "Causes", .blocks = {causes}};
  if (!functions.rows.empty()) {
    section.blocks.emplace_back(functions);
  }
  return section;
}

Section waits_section(const Subject& subject, const diagnosis::Findings& findings) {
  const diagnosis::Waiting& waiting = *findings.waiting;
  Table waits{.title = "Where ranks wait",
              .columns = {{"call"},
                          {"for"},
                          {.heading = "in all", .unit = Unit::seconds, .bar = true},
                          {"ranks"},
                          {"wait for ranks"}},
              .wide = true};
  for (const diagnosis::Wait& wait : waiting.waits | std::views::take(most_rows)) {
    waits.rows.push_back({{short_name(wait.call_site), std::string(words_for(wait.kind)), wait.seconds,
                           first_ranks(wait.ranks), first_ranks(wait.waits_for)}});
  }
  Table delays{.title = "The delays behind the waits",
               .caption = "A rank that is late only because it waited passes the blame on.",
               .columns = {{"region"},
                           {"rank", Unit::index},
                           {"waiting caused", Unit::seconds},
                           {"passed on", Unit::percent}}};
  for (const diagnosis::Delay& delay : waiting.delays | std::views::take(most_rows)) {
    delays.rows.push_back({{short_name(delay.region), static_cast<double>(delay.rank), delay.seconds,
                            delay.indirect_s / delay.seconds}});
  }
  return {.heading = "Who waits for whom",
          .paragraphs = {fmt::format("From a replay on {}. Times are summed over the ranks.",
                                     findings.network == "ideal"
                                         ? "an ideal network, where only computing takes time"
                                         : *findings.network)},
          .blocks = {
              WaitMap{"Waiting, by rank",
                      "A bright column is a rank that many wait for, and a line beside the diagonal a chain.",
                      subject.archive.ranks(), waiting.ranks_a_row, waiting.who_for_whom},
              delays, waits}};
}

Timeline timeline_of(const diagnosis::StepTimeline& step, bool is_archives_step) {
  Timeline timeline{.title = fmt::format("{} worst step{}", step.is_cut ? "The start of the" : "The",
                                         is_archives_step ? fmt::format(", {}", step.step) : ""),
                    .caption = "The line is the critical path, where it runs on these ranks.",
                    .ranks = step.ranks};
  const double began_s =
      std::ranges::min_element(step.slices, {}, &diagnosis::StepTimeline::Slice::began_s)->began_s;
  for (const auto& [rank, what, is_wait, from_s, to_s] : step.slices) {
    const auto kind =
        std::ranges::find(diagnosis::wait_kind_names, what) - diagnosis::wait_kind_names.begin();
    const std::string name =
        is_wait ? fmt::format("waits for {}", words_for(static_cast<diagnosis::WaitKind>(kind)))
                : short_name(what);
    const auto index = static_cast<std::size_t>(
        std::ranges::find(timeline.kinds, name, &Timeline::Kind::name) - timeline.kinds.begin());
    if (index == timeline.kinds.size()) {
      timeline.kinds.push_back({name, is_wait});
    }
    timeline.slices.push_back({rank, from_s - began_s, to_s - began_s, index});
  }
  for (const diagnosis::StepTimeline::Slice& slice : step.path) {
    timeline.path.push_back({slice.rank, slice.began_s - began_s, slice.ended_s - began_s});
  }
  return timeline;
}

Section path_section(const Subject& subject, const diagnosis::Waiting& waiting) {
  Table table{.title = "By region",
              .caption =
                  "What the path spends in a region beyond the average rank is what imbalance and "
                  "serialisation cost there.",
              .columns = {{"region"},
                          {.heading = "on the path", .unit = Unit::seconds, .bar = true},
                          {"on the average rank", Unit::seconds},
                          {"most on ranks"}},
              .wide = true};
  for (const diagnosis::PathRegion& part : waiting.critical_path.regions | std::views::take(most_rows)) {
    table.rows.push_back({{short_name(part.region), part.seconds, part.mean_s, first_ranks(part.ranks)}});
  }
  Section section{.heading = "The critical path"};
  if (!waiting.timeline.slices.empty()) {
    section.blocks.emplace_back(
        timeline_of(waiting.timeline, subject.origin == Origin::trace || subject.trace->steps() > 0));
  }
  section.blocks.emplace_back(table);
  return section;
}

}  // namespace

std::vector<Section> evidence_of(const Subject& subject, const diagnosis::Findings& findings) {
  std::vector<Section> sections;
  if (!findings.causes.empty()) {
    sections.push_back(causes_section(subject, findings));
  }
  if (findings.waiting && !findings.waiting->waits.empty()) {
    sections.push_back(waits_section(subject, findings));
  }
  if (findings.waiting && !findings.waiting->critical_path.regions.empty()) {
    sections.push_back(path_section(subject, *findings.waiting));
  }
  return sections;
}

}  // namespace wavescale::report
