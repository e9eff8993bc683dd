// A law is fitted to each recording's amount over what the scripts give on its grid. So it holds only what
// the classes and the loops do not explain.
#include <algorithm>
#include <cmath>

#include <wavescale/workloads/predict/model.hpp>

namespace wavescale::predict {
namespace {

/// Of all computing. Regions with less share one law.
constexpr double least_own_law = 0.01;
/// The root has a law of its own where it has so many times the others' mean.
constexpr double standing_out = 1.5;
/// Between two runs of one program.
constexpr double time_deviation = 0.04;
/// A real rank's time in a region may differ by this too, as page faults come. Less than ten times that, and
/// a twentieth of its work, shows no growth.
constexpr double time_jitter_s = 3e-4;
constexpr double least_growing_share = 0.05;
constexpr double size_deviation = 0.001;
/// Such messages hold counts or sums, which no scaling changes.
constexpr double small_message_bytes = 64;

/// Namesakes are numbered in the order in which a recording met them.
std::string without_number(const std::string& region) {
  const std::size_t mark = region.rfind(" #");
  return mark != std::string::npos && region.find_first_not_of("0123456789", mark + 2) == std::string::npos
             ? region.substr(0, mark)
             : region;
}

/// For each name, the seconds of the recording's regions that are that work in the largest one.
std::map<std::string, double> work_by_name(const Recording& recording, bool of_root, const Recording& base) {
  std::map<std::string, std::string> known;
  for (const auto& [name, seconds] : base.work_s) {
    known.try_emplace(without_number(name), without_number(base.leader_of(name)));
  }
  std::map<std::string, double> work;
  for (const auto& [name, seconds] : of_root ? recording.root_work_s : recording.work_s) {
    auto found = known.find(without_number(name));
    found = found != known.end() ? found : known.find(without_number(recording.leader_of(name)));
    work[found != known.end() ? found->second : ""] += seconds;
  }
  return work;
}

Law assumed_size_law(const SizeClass& sizes, double bytes, double members, const Grid& grid,
                     Scaling scaling) {
  const trace::Call call = sizes.sites.front().call;
  const bool is_strong = scaling == Scaling::strong;
  if (call == trace::Call::alltoall || call == trace::Call::alltoallv) {
    return {.power = (is_strong ? -1 : 0) - std::log(members) / std::log(std::max(grid.ranks(), 2))};
  }
  if (!is_strong || bytes <= small_message_bytes) {
    return {};
  }
  if (trace::is_collective(call)) {
    return {.power = call >= trace::Call::gather ? -1.0 : 0};
  }
  return {.divided = grid.whole() & ~sizes.along};
}

}  // namespace

Volume volume_of(const SizeClass& sizes, const Evidence& evidence) {
  Volume sum;
  for (const CallSite& site : sizes.sites) {
    if (const auto use = evidence.recording->sites.find(site); use != evidence.recording->sites.end()) {
      for (const auto& [edge, volume] : use->second.channels[sending]) {
        sum.add(volume, evidence.grid.between(edge.first, edge.second) == sizes.along ? 1 : 0);
      }
    }
  }
  return sum;
}

/// `shared` are the names that all recordings have.
void Model::choose_time_laws(const Totals& totals, const std::vector<std::string>& shared) {
  std::map<std::string, Totals::Work> work;
  double root_s = 0;
  for (std::size_t region = 0; region < totals.regions.size(); ++region) {
    Totals::Work& own = work[without_number(scripts_.regions[region])];
    own.root_s += totals.regions[region].root_s;
    own.others_s += totals.regions[region].others_s;
    root_s += totals.regions[region].root_s;
  }
  const auto number_of = [&](const std::string& name, bool of_root) {
    const auto number =
        static_cast<std::size_t>(std::ranges::find(time_laws_, name, &TimeLaw::name) - time_laws_.begin());
    time_laws_.resize(std::max(time_laws_.size(), number + 1), {.name = name, .of_root = of_root});
    return number;
  };
  for (const std::string& region : scripts_.regions) {
    const std::string name = without_number(region);
    const Totals::Work& own = work[name];
    const bool is_shared = name != "other" && std::ranges::count(shared, name) > 0;
    const bool root_differs = is_shared && own.root_s >= least_own_law * root_s &&
                              own.root_s > standing_out * own.others_s / (grid().ranks() - 1);
    const bool is_large = is_shared && own.others_s >= least_own_law * base().all_work_s();
    const std::size_t law = number_of(is_large ? name : "the other regions", false);
    law_of_region_.push_back({law, root_differs ? number_of(name + ", on the root", true) : law});
  }
}

void Model::fit_times(std::span<const Totals> totals) {
  std::vector<std::string> shared;
  std::ranges::transform(scripts_.regions, std::back_inserter(shared), without_number);
  const std::vector<std::string> names = shared;
  for (const Evidence& one : evidence_) {
    std::erase_if(shared, [work = work_by_name(*one.recording, false, base())](const std::string& name) {
      return !work.contains(name);
    });
  }
  choose_time_laws(totals.back(), shared);
  const double jitter_s = base().record && base().record->clock != "simulated" ? time_jitter_s : 0;
  std::vector<std::vector<Sample>> samples(time_laws_.size());
  std::vector<double> rank_s(time_laws_.size());
  for (std::size_t at = 0; at < evidence_.size(); ++at) {
    const auto& [recording, its_grid] = evidence_[at];
    std::vector<double> played_s(time_laws_.size());
    for (std::size_t region = 0; region < names.size(); ++region) {
      played_s[law_of_region_[region][0]] += totals[at].regions[region].others_s;
      played_s[law_of_region_[region][1]] += totals[at].regions[region].root_s;
    }
    // What the largest recording lacks goes with its least region.
    std::vector<double> recorded_s(time_laws_.size());
    std::map<std::string, double> on_root = work_by_name(*recording, true, base());
    for (const auto& [name, seconds] : work_by_name(*recording, false, base())) {
      const auto& [others, root] = law_of_region_[static_cast<std::size_t>(
          std::ranges::find(names.begin(), names.end() - 1, name) - names.begin())];
      recorded_s[others] += seconds - on_root[name];
      recorded_s[root] += on_root[name];
    }
    for (std::size_t law = 0; law < time_laws_.size(); ++law) {
      rank_s[law] = recorded_s[law] / (time_laws_[law].of_root ? 1 : its_grid.ranks());
      if (played_s[law] > 0 && recorded_s[law] > 0) {
        samples[law].push_back({its_grid, recorded_s[law] / played_s[law],
                                std::hypot(time_deviation, imbalance_.spread() / std::sqrt(its_grid.ranks()),
                                           jitter_s / rank_s[law])});
      }
      time_laws_[law].share = played_s[law] / base().all_work_s();
    }
  }
  for (std::size_t law = 0; law < time_laws_.size(); ++law) {
    const bool may_grow =
        rank_s[law] > std::min(10 * jitter_s, least_growing_share * base().all_work_s() / grid().ranks());
    time_laws_[law].fit = samples[law].empty() ? Fit() : fit_time(samples[law], may_grow);
  }
}

/// Sizes that differ from class to class may yet be the same in each recording. Otherwise their mean follows
/// a law, or where the counts are off, their sum does.
void Model::fit_sizes(std::span<const Totals> totals) {
  for (std::size_t number = 0; number < scripts_.sizes.size(); ++number) {
    std::vector<Sample> samples;
    std::vector<Sample> sums;
    bool stays = true;
    for (std::size_t at = 0; at < evidence_.size(); ++at) {
      const Volume recorded = volume_of(scripts_.sizes[number], evidence_[at]);
      const Volume& played = totals[at].sizes[number];
      if (recorded.bytes > 0 && played.bytes > 0) {
        samples.push_back({evidence_[at].grid, recorded.bytes / recorded.calls, size_deviation});
        sums.push_back({evidence_[at].grid, recorded.bytes / played.calls, size_deviation});
        stays = stays && std::abs(samples.back().value / (played.bytes / played.calls) - 1) < size_deviation;
      }
    }
    const Axes along = scripts_.sizes[number].along;
    size_laws_.push_back(
        stays ? Fit() : std::ranges::min({fit_size(samples, along), fit_size(sums, along)}, {}, &Fit::miss));
  }
}

void Model::assume(Scaling scaling) {
  for (TimeLaw& law : time_laws_) {
    law.fit = {{.power = scaling == Scaling::strong ? -1.0 : 0}};
  }
  const Totals totals = totals_on(grid(), base().steps);
  for (std::size_t number = 1; number < size_laws_.size(); ++number) {
    const SizeClass& sizes = scripts_.sizes[number];
    const auto site = static_cast<std::size_t>(std::ranges::find(scripts_.sites, sizes.sites.front()) -
                                               scripts_.sites.begin());
    const Volume& volume = totals.sizes[number];
    size_laws_[number] = {assumed_size_law(sizes, volume.bytes / std::max(volume.calls, 1.0),
                                           std::max(totals.site_members[site], 1.0), grid(), scaling)};
  }
}

Scaling Model::scaling() const {
  constexpr double strong_power = -0.35;
  if (assumed_) {
    return *assumed_;
  }
  const Recording& least = *evidence_.front().recording;
  const double growth = 1.0 * base().ranks() / least.ranks();
  // Some texts have no computing, and their messages shrink more slowly.
  const double shrinking = least.all_work_s() > 0
                               ? base().all_work_s() / least.all_work_s() / growth
                               : std::pow(base().messages.bytes / base().messages.calls /
                                              (least.messages.bytes / least.messages.calls),
                                          1.5);
  return shrinking < std::pow(growth, strong_power) ? Scaling::strong : Scaling::weak;
}

}  // namespace wavescale::predict
