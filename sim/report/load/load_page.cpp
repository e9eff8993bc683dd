#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/format.h>

#include <wavescale/base/error.hpp>
#include <wavescale/report/load/call_paths.hpp>
#include <wavescale/report/load/costs.hpp>
#include <wavescale/report/load/finding.hpp>
#include <wavescale/report/load/load_page.hpp>
#include <wavescale/report/load/region_section.hpp>
#include <wavescale/report/load/wording.hpp>

namespace wavescale::report {
namespace {

/// In all heat maps together. At up to 4 bytes of the page each, they keep it under 10 MB.
constexpr std::size_t most_values = 2'000'000;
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

/// Work first, and within a kind the one that loses most. Counters have no common unit, so theirs is a share.
Regions rank_regions(const Archive& archive) {
  Regions order(archive.regions().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    const RegionInfo& region = archive.region(index);
    const RegionKind kind = kind_of(region.name);
    const bool by_share = kind == RegionKind::counter && region.figures.min.value >= 0;
    return std::tuple(kind, region.figures.finite_cells == 0,
                      by_share ? region.figures.step_load_balance() - 1 : -region.figures.time_lost());
  });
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
    chosen.push_back(archive.find_region(name));
  }
  if (named.empty()) {
    for (const Ranking& ranking : rankings) {
      const Regions regions = of_kind(archive, order, ranking.kind);
      std::copy_n(regions.begin(), std::min(ranking.views, regions.size()), std::back_inserter(chosen));
    }
  }
  Regions views = order;
  std::erase_if(views, [&](std::size_t region) { return std::ranges::count(chosen, region) == 0; });
  if (named.empty()) {
    views.resize(std::clamp<std::size_t>(most_cells / (archive.ranks() * archive.steps()), 1, views.size()));
  }
  return views;
}

Section ranking_section(const Subject& subject, const Ranking& ranking, const Regions& regions,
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

/// Puts the finding about the region that loses most at the top of the page.
void lead_with(Report& report, const Subject& subject, RegionView& view) {
  const analysis::RegionAnalysis& region = view.analysis;
  const Figures& figures = region.figures;
  const Unit unit = subject.unit_of(region.name);
  Page& page = report.page;
  page.headline = headline(region, unit);
  page.finding = std::exchange(view.section.paragraphs, {});
  if (subject.origin != Origin::recording && unit == Unit::none) {
    page.finding.emplace_back("Loads are in the unit of the measured matrix.");
  }
  for (const std::string& note : subject.notes) {
    page.finding.push_back(fmt::format("Note: {}.", note));
  }
  if (subject.recording && lacks_lines(*subject.recording)) {
    page.finding.emplace_back("Built with -g, the program's regions would be named by file and line.");
  }
  if (figures.finite_cells == 0) {
    return;
  }
  report.culprit = {region.name, time_lost(figures), figures.busiest_rank,
                    is_uneven(figures) ? std::optional(region.episode->steps.begin) : std::nullopt};
  std::optional<double> run_time = subject.recording ? std::optional(subject.recording->run_s) : std::nullopt;
  if (subject.run) {
    run_time = subject.run->simulated.app_s;
  }
  page.tiles.push_back(
      {unit == Unit::seconds ? "Time lost" : "Load lost", show(time_lost(figures), unit),
       run_time ? fmt::format("in a run of {}", show(*run_time, Unit::seconds)) : "in this region"});
  if (figures.min.value >= 0) {
    page.tiles.push_back({"Balance by step", show(figures.step_load_balance()),
                          fmt::format("{} overall; 1 is even", show(figures.load_balance()))});
  }
}

}  // namespace

Report load_report(const Subject& subject, const ReportOptions& options) {
  const Archive& archive = subject.archive;
  const Regions order = rank_regions(archive);
  const Regions views = choose_views(archive, order, options.regions);
  constexpr auto kinds = std::to_array<const char*>({"archive", "run", "recording"});
  Report report{kinds.at(static_cast<std::size_t>(subject.origin)), {.title = title_of(subject)}};
  std::vector<Section>& sections = report.page.sections;

  std::size_t values_left = most_values;
  for (const std::size_t region : views) {
    // The region that loses most may take half of the page, and the others share what is left.
    const std::size_t sharers =
        sections.empty() ? std::min<std::size_t>(views.size(), 2) : views.size() - sections.size();
    RegionView view = view_region(subject, region, values_left / sharers, options.threads);
    values_left -= view.values;
    view.section.id = section_id(region);
    if (sections.empty()) {
      lead_with(report, subject, view);
    }
    sections.push_back(std::move(view.section));
  }
  for (const Ranking& ranking : rankings) {
    if (const Regions regions = of_kind(archive, order, ranking.kind); !regions.empty()) {
      sections.insert(
          ranking.kind == RegionKind::work && order.size() > 1 ? sections.begin() : sections.end(),
          ranking_section(subject, ranking, regions, views));
    }
  }
  std::ranges::move(cost_tiles(subject), std::back_inserter(report.page.tiles));
  std::ranges::move(cost_sections(subject), std::back_inserter(sections));
  return report;
}

}  // namespace wavescale::report
