#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include <wavescale/base/error.hpp>
#include <wavescale/workloads/predict/find_grid.hpp>
#include <wavescale/workloads/predict/model.hpp>
#include <wavescale/workloads/predict/walk.hpp>

namespace wavescale::predict {
namespace {

// Shares of the calls.
constexpr double most_left_out = 0.05;
constexpr double most_unexplained = 0.25;

std::vector<double> calls_by_exchange(const Scripts& scripts, const Recording& recording) {
  std::vector<double> calls(scripts.sites.size());
  for (std::size_t site = 0; site < calls.size(); ++site) {
    calls[scripts.exchanges[site]] += recording.sites.at(scripts.sites[site]).calls;
  }
  return calls;
}

double share_of(std::span<const std::uint32_t> exchanges, std::span<const double> calls) {
  double sum = 0;
  for (const std::uint32_t exchange : exchanges) {
    sum += calls[exchange];
  }
  return sum / std::max(std::reduce(calls.begin(), calls.end()), 1.0);
}

double unrecorded_calls(const Recording& recording) {
  double calls = 0;
  for (const auto& [name, count] : recording.trace.unrecorded) {
    // Files are no traffic between ranks, and their time is the storage's.
    calls += name.starts_with("MPI_") && !name.starts_with("MPI_File") ? static_cast<double>(count) : 0;
  }
  return calls;
}

void add_script(const Scripts& scripts, const Script& script, const Grid& grid, std::uint32_t steps,
                double copies, bool is_root, Totals& totals) {
  std::vector<double> region_s(totals.regions.size());
  for (Walk walk(script, grid, steps); walk.next();) {
    const Statement& statement = walk.statement();
    region_s[statement.region] += script.seconds[walk.at()];
    const bool is_collective = trace::is_collective(scripts.sites[statement.site].call);
    if (walk.is_call() && (is_collective || std::ranges::max(statement.peers) > 0)) {
      totals.sizes[statement.sizes].add({1, statement.bytes}, copies);
      totals.site_calls[statement.site] += copies;
      totals.site_members[statement.site] =
          is_collective ? grid.size(scripts.communicators[statement.communicator]) : 0;
    }
  }
  for (std::size_t region = 0; region < region_s.size(); ++region) {
    auto& [root_s, others_s, most_s] = totals.regions[region];
    root_s += is_root ? region_s[region] : 0;
    others_s += (is_root ? copies - 1 : copies) * region_s[region];
    most_s = std::max(most_s, is_root && copies == 1 ? 0 : region_s[region]);
  }
}

}  // namespace

Model::Model(std::vector<Evidence> evidence, std::optional<Scaling> assumed)
    : evidence_(std::move(evidence)),
      assumed_(assumed),
      growth_(evidence_),
      scripts_(learn_scripts()),
      members_(members_of(classes(), grid())),
      imbalance_(scripts_, grid(), members_) {
  fit_steps();
  std::vector<Totals> totals;
  totals.reserve(evidence_.size());
  for (const auto& [recording, its_grid] : evidence_) {
    totals.push_back(totals_on(
        its_grid, growth_.follows_steps && base().steps > 2 ? std::max(recording->steps, 2U) : base().steps));
  }
  fit_times(totals);
  fit_sizes(totals);
  if (assumed) {
    assume(*assumed);
  }
  weigh_unexplained(totals);
}

/// A few calls that follow no rule are left out. With more it tries offsets alone, and then repeats the
/// recording as it is.
Scripts Model::learn_scripts() {
  Scripts scripts(Calls(base().trace), evidence_.back(), growth_, /*by_rules=*/true);
  const std::vector<double> calls = calls_by_exchange(scripts, base());
  regularity_ = find_classes(scripts, grid(), calls);
  const double odd = share_of(scripts.odd_exchanges, calls);

  if (odd > most_unexplained) {
    throw InputError(
        "{:.0f}% of its calls are collectives on communicators that are no rows or planes of its grid, {}; "
        "name the right grid if that is not it",
        100 * odd, grid().text());
  }
  if (const double unrecorded = unrecorded_calls(base());
      unrecorded > most_unexplained * (unrecorded + std::reduce(calls.begin(), calls.end()))) {
    throw InputError(
        "it communicates mostly by calls that a trace does not hold, such as one-sided ones; `wavescale "
        "info` lists them");
  }
  if (share_of(regularity_.unexplained, calls) > odd + most_left_out) {
    scripts.ranks.clear();
    scripts = Scripts(Calls(base().trace), evidence_.back(), growth_, /*by_rules=*/false);
    regularity_ = find_classes(scripts, grid(), calls);
  }
  if (share_of(regularity_.unexplained, calls) > odd + most_left_out) {
    regularity_ = as_tiles(scripts, grid());
  }
  std::ranges::for_each(regularity_.unexplained, [&](std::uint32_t exchange) { scripts.drop(exchange); });
  std::ranges::for_each(regularity_.untagged, [&](std::uint32_t exchange) { scripts.ignore_tags(exchange); });
  return scripts;
}

void Model::fit_steps() {
  constexpr double deviation = 0.02;
  constexpr double most_miss = 0.05;
  if (!growth_.follows_steps) {
    step_law_.emplace();
    return;
  }
  for (const Turns& turns : turns_on(grid())) {
    if (turns.on(grid()) > 0 && std::ranges::all_of(evidence_, [&](const Evidence& one) {
          return std::int64_t{one.recording->steps} * turns.on(grid()) ==
                 std::int64_t{base().steps} * turns.on(one.grid);
        })) {
      step_turns_ = turns;
      return;
    }
  }
  std::vector<Sample> samples;
  samples.reserve(evidence_.size());
  for (const auto& [recording, its_grid] : evidence_) {
    samples.push_back({its_grid, static_cast<double>(recording->steps), deviation});
  }
  if (const Fit fit = fit_time(samples); fit.miss <= most_miss && samples.size() > (fit.law.a > 0 ? 2 : 1)) {
    step_law_ = fit.law;
  }
}

/// Those that were left out or only repeated, or else those by which the rules miss another recording.
void Model::weigh_unexplained(std::span<const Totals> totals) {
  const double unrecorded = unrecorded_calls(base());
  for (std::size_t at = 0; at < evidence_.size(); ++at) {
    const auto& [recording, its_grid] = evidence_[at];
    if (at + 1 < evidence_.size() &&
        (classes().tiles ||
         (its_grid.axes > 1 && std::ranges::min(std::span(its_grid.sides).first(its_grid.axes)) < 3))) {
      continue;
    }
    double calls = unrecorded;
    double missed_calls = unrecorded;
    double seconds = recording->all_work_s();
    double missed_s = 0;
    for (const auto& [site, use] : recording->sites) {
      const auto number =
          static_cast<std::size_t>(std::ranges::find(scripts_.sites, site) - scripts_.sites.begin());
      const double played = number < scripts_.sites.size() ? std::round(totals[at].site_calls[number]) : 0;
      const bool is_repeated = classes().tiles && !trace::is_collective(site.call);
      const double share =
          is_repeated ? 1 : std::min(std::abs(played - use.calls) / std::max(use.calls, 1.0), 1.0);
      calls += use.calls;
      missed_calls += share * use.calls;
      seconds += use.seconds;
      missed_s += share * use.seconds;
    }
    unexplained_calls_ = std::max(unexplained_calls_, missed_calls > 0 ? missed_calls / calls : 0);
    unexplained_time_ = std::max(unexplained_time_, missed_s > 0 ? missed_s / seconds : 0);
  }
}

bool Model::suits(const Grid& other) const {
  return other.axes == grid().axes && classes().carry_over(grid(), other) &&
         std::ranges::all_of(scripts_.peers, [&](const Peer& peer) { return peer.fits(other); });
}

bool Model::guesses_walls(const Grid& other) const {
  const bool has_messages = base().messages.calls > 0;
  for (std::size_t axis = 0; axis < other.axes && has_messages && !classes().tiles; ++axis) {
    if (grid().sides[axis] <= 2 && other.sides[axis] > grid().sides[axis]) {
      return true;
    }
  }
  return false;
}

std::optional<Grid> Model::grid_for(int ranks) const {
  const bool transposes = std::ranges::count(scripts_.peers, Move::transpose, &Peer::move) > 0;
  return grow_grid(evidence_, ranks, transposes, [&](const Grid& other) { return suits(other); });
}

std::optional<std::uint32_t> Model::steps_on(const Grid& other) const {
  if (!step_turns_ && !step_law_) {
    return std::nullopt;
  }
  const double factor = step_turns_ ? 1.0 * step_turns_->on(other) / step_turns_->on(grid())
                                    : (*step_law_)(other) / (*step_law_)(grid());
  return static_cast<std::uint32_t>(std::clamp<double>(std::round(factor * base().steps), 1, INT32_MAX));
}

std::span<const int> Model::alike(const Grid& other, int rank) const {
  const auto found = members_.find(classes().of(other, rank));
  return (found != members_.end() ? found : members_.begin())->second;
}

Totals Model::totals_on(const Grid& other, std::uint32_t steps) const {
  std::map<const int*, std::pair<std::span<const int>, double>> copies;
  for (int rank = 0; rank < other.ranks(); ++rank) {
    const std::span<const int> like = alike(other, rank);
    ++copies.try_emplace(like.data(), like, 0).first->second.second;
  }
  std::vector<double> weights(scripts_.ranks.size(),
                              classes().tiles ? 1.0 * other.ranks() / grid().ranks() : 0);
  for (const auto& [like, count] : copies | std::views::values) {
    for (const int rank : classes().tiles ? std::span<const int>() : like) {
      weights[static_cast<std::size_t>(rank)] += count / static_cast<double>(like.size());
    }
  }

  const std::vector<double> by_site(scripts_.sites.size());
  Totals totals{std::vector<Totals::Work>(scripts_.regions.size()),
                std::vector<Volume>(scripts_.sizes.size()), by_site, by_site};
  for (std::size_t rank = 0; rank < weights.size(); ++rank) {
    if (weights[rank] > 0) {
      add_script(scripts_, scripts_.ranks[rank], other, steps, weights[rank], rank == 0 && !classes().tiles,
                 totals);
    }
  }
  return totals;
}

}  // namespace wavescale::predict
