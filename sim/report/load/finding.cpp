#include <algorithm>
#include <functional>
#include <numeric>

#include <fmt/format.h>

#include <wavescale/base/units.hpp>
#include <wavescale/report/load/call_paths.hpp>
#include <wavescale/report/load/finding.hpp>
#include <wavescale/report/load/wording.hpp>

namespace wavescale::report {
namespace {

/// Shares of the time that the slowest ranks take, and of the time lost.
constexpr double least_loss = 0.02;
constexpr double most_of_it = 0.5;
/// A busiest rank with so many times the mean total is worth naming even where the load moves.
constexpr double marked_excess = 1.1;
/// A difference below this share of two sums is their rounding.
constexpr double rounding = 1e-13;
constexpr std::size_t runs_in_words = 4;

std::string span_of(const Interval& run) {
  return run.size() == 1 ? fmt::format("{}", run.begin) : fmt::format("{}–{}", run.begin, run.end - 1);
}

/// The share of the loss that would remain if each rank's load were the same in every step.
double lasting_share(const Figures& figures) {
  return std::clamp((figures.largest_rank_total.value() - mean_total(figures)) / figures.time_lost(), 0.0,
                    1.0);
}

/// Whether one step loses most of it, even with all the error that the archive allows.
bool is_one_step(const analysis::RegionAnalysis& region) {
  const analysis::Estimate& lost = region.worst_steps.front().time_lost;
  return region.steps.size() > 2 && lost.value - lost.bound > most_of_it * region.figures.time_lost();
}

std::string how_much(const analysis::RegionAnalysis& region, Unit unit) {
  const Figures& figures = region.figures;
  return fmt::format(fmt::runtime(wording_of(region.name).how_much), show(figures.step_maxima.value(), unit),
                     show(figures.step_means.value(), unit), percent(1 - figures.step_load_balance()));
}

std::string loses(const analysis::RegionAnalysis& region, const std::string& amount) {
  return fmt::format(fmt::runtime(wording_of(region.name).loses), amount);
}

std::string which_ranks(const analysis::RegionAnalysis& region, Unit unit, bool decoded) {
  const Figures& figures = region.figures;
  const double excess = 1 / figures.load_balance();
  const std::string_view top_rank = wording_of(region.name).top;
  if (excess < 1 + rounding) {
    return "Over the whole run the ranks are level: all have the same total.";
  }
  if (excess < 1 + least_loss / 2) {
    return fmt::format("Over the whole run the ranks are level: the {}, rank {}, is {} above the mean.",
                       top_rank, figures.busiest_rank, percent(excess - 1));
  }
  std::string text = fmt::format("The {} is rank {}, with {}, which is {} the mean.", top_rank,
                                 figures.busiest_rank, show(figures.largest_rank_total.value(), unit),
                                 excess < 1.5 ? percent(excess - 1) + " above" : show(excess) + " times");
  const std::size_t heavy = count_ranks(region.heavy_ranks);
  if (heavy == 1) {
    text += fmt::format(" No other rank has half of its excess{}.", decoded ? " in the decoded loads" : "");
  } else if (excess > marked_excess || lasting_share(figures) > most_of_it) {
    text += fmt::format(" {}{} of the {} have half of its excess or more: {}.",
                        decoded ? "In the decoded loads, " : "", format_count(heavy),
                        counted(figures.finite_ranks, "rank"), list_ranks(region.heavy_ranks, runs_in_words));
  }
  return text;
}

/// Says so where many of its steps are even, since its balance is then one that no step had.
std::string gaps_in(const analysis::RegionAnalysis& region, const Interval& steps) {
  const std::span<const analysis::StepLoad> inside(
      std::ranges::lower_bound(region.steps, steps.begin, {}, &analysis::StepLoad::step),
      std::ranges::lower_bound(region.steps, steps.end, {}, &analysis::StepLoad::step));
  double mean_loss = 0;
  for (const analysis::StepLoad& step : inside) {
    mean_loss += step.time_lost.value / static_cast<double>(inside.size());
  }
  const auto even = static_cast<std::size_t>(std::ranges::count_if(
      inside, [&](const analysis::StepLoad& step) { return step.time_lost.value < mean_loss / 4; }));
  return 4 * even > inside.size() ? fmt::format(" It comes and goes: {} of those {} are nearly even.",
                                                format_count(even), counted(inside.size(), "step"))
                                  : "";
}

std::string one_episode(const analysis::RegionAnalysis& region) {
  const analysis::Episode& episode = region.episodes.front();
  std::string start = fmt::format("is there from step {}", episode.steps.begin);
  if (const auto& before = episode.balance_before) {
    // Steps with next to no load have no balance to speak of.
    const bool is_known = before->value - before->bound > episode.step_load_balance.value;
    start = fmt::format("sets in at step {}, where the balance {} {},", episode.steps.begin,
                        is_known ? fmt::format("falls from {} to", show(*before)) : "is",
                        show(episode.step_load_balance));
  }
  return fmt::format("The imbalance {} and lasts {}.{}", start,
                     episode.steps.end > region.steps.back().step
                         ? "to the end"
                         : fmt::format("through step {}", episode.steps.end - 1),
                     gaps_in(region, episode.steps));
}

std::string several_episodes(std::span<const analysis::Episode> episodes) {
  std::vector<std::string> named;
  for (const analysis::Episode& episode : episodes.first(std::min(episodes.size(), runs_in_words))) {
    named.push_back(fmt::format("steps {}, with a balance of {}", span_of(episode.steps),
                                show(episode.step_load_balance)));
  }
  if (episodes.size() > named.size()) {
    named.push_back(fmt::format("and others up to step {}", episodes.back().steps.end - 1));
  }
  return fmt::format("The imbalance comes in {} stretches: {}.", episodes.size(), fmt::join(named, "; "));
}

std::string which_steps(const analysis::RegionAnalysis& region, Unit unit) {
  const analysis::StepLoad& worst = region.worst_steps.front();
  const std::string rank = fmt::format(fmt::runtime(wording_of(region.name).in_step),
                                       worst.max.bound == 0 ? "" : "likely ", worst.slowest_rank);
  if (is_one_step(region)) {
    return fmt::format("Step {} alone {}, {}.", worst.step, loses(region, show(worst.time_lost, unit)), rank);
  }
  return fmt::format("{} The worst is step {}, {}.",
                     region.episodes.size() == 1 ? one_episode(region) : several_episodes(region.episodes),
                     worst.step, rank);
}

}  // namespace

std::string percent(double share) {
  // Two digits would round 99.6% up to all of it.
  return show(share, Unit::percent, share > 0.99 ? 3 : 2);
}

std::string where(const analysis::RegionAnalysis& region) {
  if (is_one_step(region)) {
    const analysis::StepLoad& worst = region.worst_steps.front();
    return fmt::format("mostly on rank {} in step {}", worst.slowest_rank, worst.step);
  }
  const std::size_t heavy = count_ranks(region.heavy_ranks);
  std::string ranks = fmt::format("worst on rank {}", region.figures.busiest_rank);
  if (lasting_share(region.figures) < most_of_it) {
    ranks = region.figures.load_balance() < 1 / marked_excess ? fmt::format("on changing ranks, {}", ranks)
                                                              : "on changing ranks";
  } else if (region.heavy_ranks.size() == 1) {
    ranks = fmt::format("on rank{} {}", heavy == 1 ? "" : "s", span_of(region.heavy_ranks.front()));
  }
  return fmt::format(
      "{}, {}from step {}", ranks,
      region.episodes.size() > 1 ? fmt::format("in {} stretches ", region.episodes.size()) : "",
      region.episodes.front().steps.begin);
}

bool is_uneven(const Figures& figures) {
  return figures.min.value >= 0 && figures.step_load_balance() < 1 - least_loss;
}

double time_lost(const Figures& figures) {
  return figures.time_lost() > rounding * std::abs(figures.step_maxima.value()) ||
                 !std::isfinite(figures.time_lost())
             ? figures.time_lost()
             : 0;
}

double mean_total(const Figures& figures) {
  return (figures.sum / static_cast<double>(figures.finite_ranks)).value();
}

std::size_t count_ranks(std::span<const Interval> runs) {
  return std::transform_reduce(runs.begin(), runs.end(), std::size_t{0}, std::plus(),
                               std::mem_fn(&Interval::size));
}

std::string list_ranks(std::span<const Interval> runs, std::size_t most_runs) {
  std::vector<Interval> longest(std::min(most_runs, runs.size()));
  std::ranges::partial_sort_copy(runs, longest, [](const Interval& one, const Interval& other) {
    return std::pair(other.size(), one.begin) < std::pair(one.size(), other.begin);
  });
  std::ranges::sort(longest, {}, &Interval::begin);
  std::vector<std::string> spans(longest.size());
  std::ranges::transform(longest, spans.begin(), span_of);
  const std::size_t rest = count_ranks(runs) - count_ranks(longest);
  return fmt::format("{}{}", fmt::join(spans, ", "),
                     rest == 0 ? "" : fmt::format(" and {} more", format_count(rest)));
}

std::string headline(const analysis::RegionAnalysis& region, Unit unit) {
  const Figures& figures = region.figures;
  const std::string name = fmt::format("“{}”", short_name(region.name));
  if (figures.finite_cells == 0) {
    return fmt::format("{} has no finite value", name);
  }
  if (figures.finite_ranks == 1) {
    return fmt::format("{} is on one rank, so it has no imbalance", name);
  }
  if (time_lost(figures) == 0 || figures.min.value == figures.max.value) {
    return fmt::format("{} {}: in every step, all ranks have the same {}", name, loses(region, "nothing"),
                       wording_of(region.name).value);
  }
  const std::string lost = show(figures.time_lost(), unit);
  if (figures.min.value < 0) {
    return fmt::format("In {} the steps' maxima lie {} above their means, in all", name, lost);
  }
  const std::string share = percent(1 - figures.step_load_balance());
  if (!is_uneven(figures)) {
    return fmt::format("{} is well balanced: it {}, or {}", name, loses(region, lost), share);
  }
  return fmt::format("{} {}{}, {}", name, loses(region, unit == Unit::none ? share : lost),
                     analysis::kind_of(region.name) == analysis::RegionKind::work ? " to imbalance" : "",
                     where(region));
}

std::vector<std::string> explain(const analysis::RegionAnalysis& region, Unit unit, bool decoded) {
  const Figures& figures = region.figures;
  if (figures.finite_cells == 0) {
    return {"No rank has a finite value."};
  }
  if (figures.min.value == figures.max.value) {
    return {fmt::format("Every value is {}.", show(figures.max.value, unit))};
  }
  if (figures.min.value < 0) {
    return {fmt::format(
        "It has negative values, for which balance means nothing. The largest is {}, on rank {} in "
        "step {}.",
        show(figures.max.value, unit), figures.max.rank, figures.max.step)};
  }
  if (time_lost(figures) == 0) {
    return {fmt::format("The values range from {} to {}, and differ only from step to step.",
                        show(figures.min.value, unit), show(figures.max.value, unit))};
  }
  std::vector<std::string> sentences{how_much(region, unit), which_ranks(region, unit, decoded)};
  if (is_uneven(figures)) {
    if (lasting_share(figures) < most_of_it && !is_one_step(region)) {
      sentences.front() += fmt::format(
          " The ranks' totals explain only {} of that; the rest moves between ranks, or is noise.",
          percent(lasting_share(figures)));
    }
    sentences.push_back(which_steps(region, unit));
  }
  return sentences;
}

}  // namespace wavescale::report
