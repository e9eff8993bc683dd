#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/analysis/analysis.hpp>
#include <wavescale/base/error.hpp>
#include <wavescale/base/units.hpp>
#include <wavescale/cli/archive_common.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/load/region_names.hpp>

namespace wavescale::cli {
namespace {

constexpr std::int64_t max_top = 100000;
/// Runs of ranks that are listed for a class.
constexpr std::size_t runs_in_text = 4;
constexpr std::size_t runs_in_json = 1024;
constexpr std::size_t regions_in_table = 12;
constexpr std::size_t regions_in_detail = 5;

struct AnalyzeArguments : ArchiveOptions {
  std::string file;
  std::optional<std::string> region;
  std::optional<std::int64_t> top;
};

std::span<const Interval> first_runs(const RankClass& rank_class, std::size_t most) {
  return std::span(rank_class.members).first(std::min(most, rank_class.members.size()));
}

Json estimate_json(const Estimate& estimate) {
  return {{"value", estimate.value}, {"bound", estimate.bound}};
}

Json findings_json(const RegionAnalysis& region) {
  Json json = region_json(region.name, region.figures);
  for (const char* list : {"worst_ranks", "worst_steps", "changes", "phases", "classes"}) {
    json[list] = Json::array();
  }
  for (const auto& [rank, total] : region.worst_ranks) {
    json["worst_ranks"].push_back({{"rank", rank}, {"total", estimate_json(total)}});
  }
  for (const StepLoad& step : region.worst_steps) {
    json["worst_steps"].push_back({{"step", step.step},
                                   {"slowest_rank", step.slowest_rank},
                                   {"time_lost", estimate_json(step.time_lost)},
                                   {"max", estimate_json(step.max)},
                                   {"mean", estimate_json(step.mean)}});
  }
  for (const auto& [steps, balance] : region.phases) {
    json["phases"].push_back(
        {{"begin", steps.begin}, {"end", steps.end}, {"step_load_balance", estimate_json(balance)}});
    if (steps.begin > 0) {
      json["changes"].push_back(steps.begin);
    }
  }
  for (const RankClass& rank_class : region.classes) {
    Json members;
    for (const Interval& run : first_runs(rank_class, runs_in_json)) {
      members.push_back({run.begin, run.end});
    }
    json["classes"].push_back({{"size", rank_class.size},
                               {"typical_rank", rank_class.typical_rank},
                               {"mean_load", estimate_json(rank_class.mean_load)},
                               {"members", members},
                               {"members_complete", members.size() == rank_class.members.size()}});
  }
  return json;
}

std::string show(const Estimate& estimate) {
  return fmt::format("{:.4g}", estimate.value) +
         (estimate.bound == 0 ? "" : fmt::format(" ± {:.2g}", estimate.bound));
}

std::string show(const Interval& run) {
  return run.size() == 1 ? fmt::format("{}", run.begin) : fmt::format("{}:{}", run.begin, run.end);
}

/// The names come last, since those of a recording are long.
void print_ranking(std::string_view title, std::span<const RegionAnalysis> regions) {
  if (regions.empty()) {
    return;
  }
  fmt::print("\n{:>12} {:>12} {:>13} {:>13}  {}\n",
             is_work_region(regions[0].name) ? "time lost" : "max - mean", "total", "load balance",
             "step by step", title);
  for (const RegionAnalysis& region : regions.first(std::min(regions.size(), regions_in_table))) {
    const Figures& figures = region.figures;
    fmt::print("{:>12.5g} {:>12.5g} {:>13.3f} {:>13.3f}  {}\n", figures.time_lost(), figures.total(),
               figures.load_balance(), figures.step_load_balance(), region.name);
  }
  if (regions.size() > regions_in_table) {
    fmt::print("{:55}and {} more, which --json lists\n", "", regions.size() - regions_in_table);
  }
}

/// Prints a line for each item, with the title beside the first.
template <typename Item, typename Describe>
void print_list(std::string_view title, const std::vector<Item>& items, const Describe& describe) {
  for (const Item& item : items) {
    fmt::print("  {:14}{}\n", std::exchange(title, ""), describe(item));
  }
}

void print_findings(const RegionAnalysis& region) {
  const Figures& figures = region.figures;
  fmt::print("\n{}\n", region.name);
  if (figures.min.value == figures.max.value) {
    fmt::print("  {}\n", figures.finite_cells == 0 ? "no finite cell"
                                                   : fmt::format("always {:.6g}", figures.max.value));
    return;
  }
  fmt::print("  {:14}{:.6g} on rank {} in step {}\n", "largest cell", figures.max.value, figures.max.rank,
             figures.max.step);
  print_list("worst ranks", region.worst_ranks, [](const RankLoad& rank) {
    return fmt::format("rank {:<9} total {}", rank.rank, show(rank.total));
  });
  print_list("worst steps", region.worst_steps, [](const StepLoad& step) {
    return fmt::format("step {:<9} loses {}, {}waiting for rank {}", step.step, show(step.time_lost),
                       step.max.bound == 0 ? "" : "likely ", step.slowest_rank);
  });
  print_list("phases", region.phases, [](const BalancePhase& phase) {
    return fmt::format("steps {:<12} balance {}", show(phase.steps), show(phase.step_load_balance));
  });
  print_list("classes", region.classes, [](const RankClass& rank_class) {
    std::vector<std::string> runs;
    for (const Interval& run : first_runs(rank_class, runs_in_text)) {
      runs.push_back(show(run));
    }
    return fmt::format("{} like rank {}, mean {}: {}{}", format_count(rank_class.size),
                       rank_class.typical_rank, show(rank_class.mean_load), fmt::join(runs, ", "),
                       runs.size() < rank_class.members.size() ? ", ..." : "");
  });
}

Exit analyze_file(const AnalyzeArguments& arguments) {
  AnalysisOptions options{.threads = arguments.thread_count()};
  check_range("--top", arguments.top, 1, max_top);
  options.top = static_cast<std::size_t>(arguments.top.value_or(options.top));
  const Archive archive = Archive::open(arguments.file);
  auto regions = arguments.region
                     ? std::vector{analyze_region(archive, archive.find_region(*arguments.region), options)}
                     : analyze(archive, options);
  // The ranks with the most time in MPI are those that wait, so it must not pass for load.
  const auto not_work = std::ranges::stable_partition(regions, is_work_region, &RegionAnalysis::name);
  const auto counters = std::ranges::stable_partition(
      not_work, [](const RegionAnalysis& region) { return region.name.starts_with(mpi_prefix); });
  if (arguments.json) {
    Json json = archive_json(archive);
    for (const RegionAnalysis& region : regions) {
      json["regions"].push_back(findings_json(region));
    }
    print_json(json);
    return Exit::done;
  }
  const Settings& settings = archive.settings();
  fmt::print("{}: {}, {}\n", arguments.file, describe_shape(archive.ranks(), archive.steps()),
             describe_codec(settings));
  const std::span work(regions.begin(), not_work.begin());
  print_ranking("region", work);
  print_ranking("inside MPI", {not_work.begin(), counters.begin()});
  print_ranking("counter", counters);
  std::ranges::for_each((work.empty() ? regions : work) | std::views::take(regions_in_detail),
                        print_findings);
  if (settings.bound.kind != Bound::Kind::lossless) {
    fmt::print("\nFigures without ± are exact; with it, the worst case that the archive's bound allows.{}\n",
               settings.step_summary ? "" : "\nA step summary makes those for steps and phases exact.");
  }
  return Exit::done;
}

}  // namespace

Command analyze_command() {
  const auto arguments = std::make_shared<AnalyzeArguments>();
  return {.name = "analyze",
          .summary = "Find the imbalance in a load archive: which regions, ranks and steps",
          .example = "wavescale analyze load.wsl --top 10",
          .options = {{"FILE", &arguments->file, "The archive: .wsl, or a folder with load.wsl"},
                      {"--region", &arguments->region, "Only this region"},
                      {"--top", &arguments->top, "How many ranks and steps to list; by default 5"},
                      arguments->threads_option(),
                      json_option(arguments->json)},
          .run = [arguments] {
            arguments->file = archive_at(arguments->file);
            return analyze_file(*arguments);
          }};
}

}  // namespace wavescale::cli
