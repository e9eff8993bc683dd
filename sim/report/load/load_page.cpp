#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

#include <fmt/format.h>

#include <wavescale/base/error.hpp>
#include <wavescale/load/pick_region.hpp>
#include <wavescale/load/region_names.hpp>
#include <wavescale/report/load/call_paths.hpp>
#include <wavescale/report/load/costs.hpp>
#include <wavescale/report/load/finding.hpp>
#include <wavescale/report/load/load_page.hpp>
#include <wavescale/report/load/prediction_sections.hpp>
#include <wavescale/report/load/region_section.hpp>
#include <wavescale/report/load/verdict.hpp>
#include <wavescale/report/load/wait_sections.hpp>
#include <wavescale/report/load/wording.hpp>

namespace wavescale::report {
namespace {

/// In all heat maps together. At up to 4 bytes of the page each, they keep it under 10 MB.
constexpr std::size_t values_a_page = 2'000'000;
constexpr std::size_t most_named = 20;
/// Past so many cells, a further region is decoded only if it is asked for.
constexpr std::size_t most_cells = std::size_t{1} << 30U;

struct Ranking {
  RegionKind kind;
  std::string_view heading;
  std::string_view lost;
  std::string_view explanation;
  /// How many of its regions get a view.
  std::size_t views;
};

constexpr auto rankings = std::to_array<Ranking>(
    {{RegionKind::work, "Regions, by time lost", "time lost", "", 12},
     {RegionKind::counter, "Counters", "excess",
      "A counter whose map resembles a region's may be the cause of its imbalance.", 4},
     {RegionKind::mpi, "Time inside MPI", "excess",
      "Ranks with little work wait here for those with much, so this is mostly an effect of the imbalance.",
      4}});

using Regions = std::vector<std::size_t>;

std::string section_id(std::size_t region) {
  return fmt::format("region-{}", region);
}

/// Work first, by what it adds to the program's loss. Within the other kinds, by what each loses: counters
/// have no common unit, so theirs is a share.
Regions rank_regions(const Archive& archive, const diagnosis::Balance& balance) {
  Regions order(archive.regions().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    const RegionInfo& region = archive.region(index);
    const RegionKind kind = kind_of(region.name);
    const bool by_share = kind == RegionKind::counter && region.figures.min.value >= 0;
    return std::tuple(kind, region.figures.finite_cells == 0,
                      by_share ? region.figures.step_load_balance() - 1 : -region.figures.time_lost());
  });
  if (!balance.groups.empty()) {
    std::erase_if(order, [&](std::size_t region) { return is_work_region(archive.region(region).name); });
    const auto first_of = [](const diagnosis::GroupBalance& group) { return group.regions.front(); };
    const auto work = balance.groups | std::views::transform(first_of);
    order.insert(order.begin(), work.begin(), work.end());
  }
  return order;
}

Regions of_kind(const Archive& archive, Regions regions, RegionKind kind) {
  std::erase_if(regions, [&](std::size_t region) { return kind_of(archive.region(region).name) != kind; });
  return regions;
}

/// The first in the order is always among them, since the finding is about it.
Regions choose_views(const Archive& archive, const Regions& order, std::span<const std::string> named) {
  if (named.size() > most_named) {
    throw InputError("--region: a page has room for {} regions, not {}", most_named, named.size());
  }
  Regions chosen{order.front()};
  for (const std::string& name : named) {
    chosen.push_back(pick_region(archive, name));
  }
  if (named.empty()) {
    for (const Ranking& ranking : rankings) {
      const Regions regions = of_kind(archive, order, ranking.kind);
      std::copy_n(regions.begin(), std::min(ranking.views, regions.size()), std::back_inserter(chosen));
    }
  }
  Regions views = order;
  std::erase_if(views, [&](std::size_t region) { return std::ranges::count(chosen, region) == 0; });
  std::ranges::copy_if(chosen, std::back_inserter(views),
                       [&](std::size_t region) { return std::ranges::count(views, region) == 0; });
  if (named.empty()) {
    views.resize(std::clamp<std::size_t>(most_cells / (archive.ranks() * archive.steps()), 1, views.size()));
  }
  return views;
}

/// Where work has several regions, a region's own figures are not the program's.
Table work_table(const Subject& subject, const diagnosis::Balance& balance, const Regions& views) {
  const Unit unit = subject.unit_of();
  Table table{.caption = "Regions that are the same work on different ranks count as one.",
              .columns = {{"region"},
                          {"adds to the loss", unit,
                           "Its share of what the slowest rank of each step has beyond the mean", 3, true},
                          {"lost alone", unit, "Each step's maximum minus its mean, summed"},
                          {"mean total", unit, "The steps' means, summed"},
                          {"balance by step", Unit::none, "The steps' means over their maxima; 1 is even"},
                          {"number", Unit::index, "As --region and --balance take it"}},
              .wide = true};
  for (const diagnosis::GroupBalance& group : balance.groups) {
    const std::size_t first = group.regions.front();
    const std::string others =
        group.regions.size() > 1 ? fmt::format(", and {} more", group.regions.size() - 1) : "";
    table.rows.push_back(
        {{subject.archive.region(first).name + others, group.blame, group.loss_alone(), group.step_means,
          entry_of(group.step_means / group.step_maxima), static_cast<double>(first)},
         std::ranges::count(views, first) > 0 ? section_id(first) : ""});
  }
  return table;
}

Table regions_table(const Subject& subject, const Ranking& ranking, const Regions& regions,
                    const Regions& views) {
  const Unit unit = subject.unit_of(subject.archive.region(regions.front()).name);
  const bool comparable = ranking.kind != RegionKind::counter;
  Table table{.caption = "These figures are exact, whatever the archive's bound.",
              .columns = {{"region"},
                          {std::string(ranking.lost), unit, "Each step's maximum minus its mean, summed", 3,
                           comparable},
                          {"mean total", unit, "The mean of the ranks' totals"},
                          {"balance by step", Unit::none, "The steps' means over their maxima; 1 is even"},
                          {"balance overall", Unit::none,
                           "The mean of the ranks' totals over the largest; 1 is even"},
                          {std::string(wording_of(subject.archive.region(regions.front()).name).top_rank),
                           Unit::index, "The rank with the largest total"}},
              .wide = true};
  for (const std::size_t index : regions) {
    const RegionInfo& region = subject.archive.region(index);
    const Figures& figures = region.figures;
    Row row{{region.name}, std::ranges::count(views, index) > 0 ? section_id(index) : ""};
    if (figures.finite_cells > 0) {
      row.entries.insert(row.entries.end(),
                         {time_lost(figures), mean_total(figures), figures.step_load_balance(),
                          figures.load_balance(), static_cast<double>(figures.busiest_rank)});
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

Section ranking_section(const Subject& subject, const Ranking& ranking, const Regions& regions, Table table) {
  if (std::ranges::count(table.rows, std::string(), &Row::link) > 0) {
    table.caption += " Regions with a link have a heat map; wavescale report --region NAME draws any other.";
  }
  if (subject.recording && std::ranges::any_of(regions, [&](std::size_t one) {
        return subject.archive.region(one).name.ends_with(" #2");
      })) {
    table.caption += " “#2” marks a region with the name of another, and a different call path.";
  }
  Section section{.heading = std::string(ranking.heading), .blocks = {table}};
  if (!ranking.explanation.empty()) {
    section.paragraphs.emplace_back(ranking.explanation);
  }
  return section;
}

/// That of work goes before the maps, unless it has only one row. Without a balance, regions are taken alone.
void add_rankings(const Subject& subject, const diagnosis::Balance* balance, const Regions& order,
                  const Regions& views, std::ptrdiff_t first_map, std::vector<Section>& sections) {
  for (const Ranking& ranking : rankings) {
    if (const Regions regions = of_kind(subject.archive, order, ranking.kind); !regions.empty()) {
      const bool is_work = ranking.kind == RegionKind::work;
      sections.insert(
          is_work && order.size() > 1 ? sections.begin() + first_map : sections.end(),
          ranking_section(subject, ranking, regions,
                          is_work && balance != nullptr ? work_table(subject, *balance, views)
                                                        : regions_table(subject, ranking, regions, views)));
    }
  }
}

std::string title_of(const Subject& subject) {
  std::string what = subject.recording ? subject.recording->program : "";
  if (subject.run) {
    const std::string pattern = subject.setting("/workload/pattern");
    what = fmt::format("{}{}{} on {}", subject.setting("/workload/kind"), pattern.empty() ? "" : " ", pattern,
                       subject.run->machine ? subject.run->machine->name : "real MPI");
  }
  return fmt::format("{}{}{} × {}", what, what.empty() ? "" : ", ", counted(subject.archive.ranks(), "rank"),
                     counted(subject.archive.steps(), "step"));
}

/// Whether the first region's own figures are not the whole story.
bool needs_diagnosis(const Subject& subject, const diagnosis::Balance& balance) {
  return !balance.groups.empty() &&
         (subject.trace || balance.groups.size() > 1 || balance.groups.front().regions.size() > 1);
}

void add_notes(const Subject& subject, std::span<const std::string> notes, Page& page) {
  if (subject.origin != Origin::recording && subject.unit_of() == Unit::none) {
    page.finding.emplace_back("Loads are in the unit of the measured matrix.");
  }
  for (const std::string& note : notes) {
    page.finding.push_back(fmt::format("Note: {}.", note));
  }
  if (subject.recording && lacks_lines(*subject.recording)) {
    page.finding.emplace_back("Built with -g, the program's regions would be named by file and line.");
  }
}

void add_tiles(const Subject& subject, Unit unit, const diagnosis::Program& program, Page& page) {
  const std::string of_what = subject.has_cpu_time() ? "of CPU time" : "to imbalance";
  page.tiles.push_back({unit == Unit::seconds ? "Time lost" : "Load lost", show(program.time_lost, unit),
                        std::isnan(subject.run_s)
                            ? of_what
                            : fmt::format("in a run of {}", show(subject.run_s, Unit::seconds))});
  if (!std::isnan(program.step_load_balance)) {
    page.tiles.push_back({"Balance by step", show(program.step_load_balance),
                          fmt::format("{} overall; 1 is even", show(program.load_balance))});
  }
}

std::optional<std::size_t> first_step_of(const analysis::RegionAnalysis& region) {
  return region.figures.finite_cells > 0 && is_uneven(region.figures)
             ? std::optional(region.episode->steps.begin)
             : std::nullopt;
}

/// Puts the finding about the only region that matters at the top of the page.
void lead_with(Report& report, const Subject& subject, RegionView& view) {
  const analysis::RegionAnalysis& region = view.analysis;
  const Figures& figures = region.figures;
  const Unit unit = subject.unit_of(region.name);
  report.page.headline = headline(region, unit);
  report.page.finding = std::exchange(view.section.paragraphs, {});
  add_notes(subject, subject.notes, report.page);
  if (figures.finite_cells > 0) {
    report.culprit = {region.name, time_lost(figures), figures.busiest_rank, first_step_of(region)};
    add_tiles(subject, unit,
              {.load_balance = figures.load_balance(),
               .step_load_balance = figures.step_load_balance(),
               .time_lost = time_lost(figures)},
              report.page);
  }
}

/// `first` is the region that adds most to the loss.
void lead_with(Report& report, const Subject& subject, const diagnosis::Findings& findings,
               const analysis::RegionAnalysis& first, const diagnosis::GroupBalance& group) {
  const bool is_cause = !findings.causes.empty() && findings.causes.front().region == first.name;
  auto [headline, sentences] = verdict_of(subject, findings, is_cause ? &first : nullptr);
  report.page.headline = std::move(headline);
  report.page.finding = std::move(sentences);
  add_notes(subject, findings.notes, report.page);
  report.culprit = {first.name, is_cause ? group.loss_alone() : group.blame,
                    is_cause ? findings.causes.front().ranks.front() : first.figures.busiest_rank,
                    is_cause ? first_step_of(first) : std::nullopt};
  add_tiles(subject, subject.unit_of(), findings.program, report.page);
}

/// What was the page's finding becomes a section.
void lead_with_prediction(Page& page, const Subject& subject) {
  Page top = page_of_prediction(*subject.run);
  top.title = page.title;
  add_notes(subject, subject.notes, top);
  std::erase_if(page.finding, [](const std::string& sentence) { return sentence.starts_with("Note: "); });
  page.finding.insert(page.finding.begin(), page.headline + ".");
  top.sections.push_back({"The predicted run", page.finding});
  std::ranges::move(page.sections, std::back_inserter(top.sections));
  page = std::move(top);
}

}  // namespace

Report load_report(const Subject& subject, const ReportOptions& options) {
  const Archive& archive = subject.archive;
  const diagnosis::Balance balance = diagnosis::weigh(subject, options.threads);
  const Regions order = rank_regions(archive, balance);
  const Regions views = choose_views(archive, order, options.regions);
  constexpr auto kinds = std::to_array<const char*>({"archive", "run", "recording", "trace"});
  Report report{kinds.at(static_cast<std::size_t>(subject.origin)), {.title = title_of(subject)}};
  const bool is_diagnosed = needs_diagnosis(subject, balance);
  const diagnosis::Findings findings =
      is_diagnosed ? diagnosis::diagnose(subject, balance, options.platform) : diagnosis::Findings();

  std::vector<Section> maps;
  const std::size_t all_maps = views.size() + (balance.sums ? 1 : 0);
  std::size_t values_left = values_a_page;
  const auto draw = [&](std::optional<std::size_t> region) {
    // The region that loses most may take half of the page, and the others share what is left.
    const std::size_t sharers = maps.empty() ? std::min<std::size_t>(all_maps, 2) : all_maps - maps.size();
    RegionView view = view_work(subject, balance, region, values_left / sharers, options.threads);
    values_left -= view.values;
    view.section.id = region ? section_id(*region) : "all-work";
    if (maps.empty()) {
      is_diagnosed ? lead_with(report, subject, findings, view.analysis, balance.groups.front())
                   : lead_with(report, subject, view);
    }
    if (is_diagnosed && region && balance.groups.size() > 1 && is_work_region(view.analysis.name)) {
      view.section.paragraphs.insert(view.section.paragraphs.begin(),
                                     "These figures are of this region alone.");
    }
    maps.push_back(std::move(view.section));
  };
  std::ranges::for_each(views, draw);
  if (balance.sums) {
    draw(std::nullopt);
    std::rotate(maps.begin() + (findings.causes.empty() ? 0 : 1), maps.end() - 1, maps.end());
  }

  std::vector<Section>& sections = report.page.sections = evidence_of(subject, findings);
  const auto first_map = std::ssize(sections);
  std::ranges::move(maps, std::back_inserter(sections));
  add_rankings(subject, is_diagnosed ? &balance : nullptr, order, views, first_map, sections);
  if (subject.origin == Origin::trace) {
    return report;
  }
  std::ranges::move(cost_tiles(subject), std::back_inserter(report.page.tiles));
  std::ranges::move(cost_sections(subject), std::back_inserter(sections));
  if (subject.run && subject.run->prediction) {
    lead_with_prediction(report.page, subject);
  }
  return report;
}

}  // namespace wavescale::report
