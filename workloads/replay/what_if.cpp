#include <algorithm>
#include <map>
#include <numeric>

#include <nlohmann/json.hpp>

#include <wavescale/base/memory.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/pick_region.hpp>
#include <wavescale/load/region_names.hpp>
#include <wavescale/workloads/recorded_work.hpp>
#include <wavescale/workloads/replay/what_if.hpp>

namespace wavescale::replay {
namespace {

/// Finds the trace's regions by what a user calls them.
class RegionFinder {
 public:
  RegionFinder(const trace::Trace& trace, const WhatIf& what_if) : groups_(&what_if.groups) {
    std::vector<std::string> own;
    for (const trace::NameId region : regions_of(trace)) {
      ids_[own.emplace_back(region_name(trace, region))] = region;
    }
    is_labelled_ = !trace.names.empty();
    names_ = what_if.regions.empty() || !is_labelled_ ? own : what_if.regions;
  }

  /// With those that are the same piece of work.
  std::vector<trace::NameId> find(std::string_view key, const std::string& text) const try {
    const std::size_t region = pick_region(names_, text);
    std::vector<trace::NameId> found = group_of(region);
    if (found.empty()) {
      throw InputError(R"("{}" is no region of the trace's computing)", names_[region]);
    }
    return found;
  } catch (const InputError& error) {
    throw InputError(
        "{}: {}{}", key, error.what(),
        is_labelled_ ? ""
                     : ". This trace has no regions, as those of release 0.1 and SimGrid's text have none");
  }

  std::vector<std::vector<trace::NameId>> all() const {
    std::vector<std::vector<trace::NameId>> found;
    found.reserve(names_.size() + ids_.size());
    for (std::size_t region = 0; region < names_.size(); ++region) {
      found.push_back(group_of(region));
    }
    for (const auto& [name, id] : ids_) {
      found.push_back({id});
    }
    return found;
  }

 private:
  std::vector<trace::NameId> group_of(std::size_t region) const {
    const auto group = std::ranges::find_if(
        *groups_, [&](const auto& members) { return std::ranges::count(members, region) > 0; });
    std::vector<trace::NameId> found;
    for (const std::size_t member : group != groups_->end() && is_labelled_ ? *group : std::vector{region}) {
      if (const auto id = ids_.find(names_[member]); id != ids_.end()) {
        found.push_back(id->second);
      }
    }
    return found;
  }

  const std::vector<std::vector<std::size_t>>* groups_;
  bool is_labelled_;
  std::vector<std::string> names_;
  std::map<std::string, trace::NameId> ids_;
};

}  // namespace

WhatIf read_what_if(const Options& options) {
  WhatIf what_if;
  if (options.has("balance")) {
    const Json given = options.raw("balance", Json());
    for (const Json& region : given.is_array() ? given : Json::array({given})) {
      if (!region.is_string() && !region.is_number_unsigned()) {
        options.refuse("balance", R"(give a region's name or number, "all", "none", or a list of those)");
      }
      what_if.balance.push_back(region.is_string() ? region.get<std::string>() : region.dump());
    }
    std::erase(what_if.balance, "none");
  }
  if (options.has("speed_up")) {
    const Json given = options.raw("speed_up", Json());
    for (const auto& item : given.items()) {
      if (!given.is_object() || !item.value().is_number() || item.value() < 1e-6 || item.value() > 1e9) {
        options.refuse("speed_up", R"(give each region a factor from 1e-6 to 1e9, as in {"solve": 2})");
      }
      what_if.speed_up.emplace_back(item.key(), item.value().get<double>());
    }
  }
  return what_if;
}

void adopt_regions(const std::filesystem::path& folder, WhatIf& what_if) {
  if (!what_if.empty() && std::filesystem::is_regular_file(folder / "load.wsl")) {
    const Archive archive = Archive::open(folder / "load.wsl");
    what_if.regions = region_names(archive);
    what_if.groups = group_work(archive, RecordedFiles::in(folder));
  }
}

Rescaling::Rescaling(const trace::Trace& trace, const WorkCutter& cutter, const WhatIf& what_if)
    : changes_(std::max<std::size_t>(trace.names.size(), 1)) {
  const RegionFinder finder(trace, what_if);
  for (const auto& [text, factor] : what_if.speed_up) {
    for (const trace::NameId region :
         lower_case(text) == "all" ? regions_of(trace) : finder.find("speed_up", text)) {
      changes_[region].factor /= factor;
    }
  }
  bool whole_program = false;
  std::vector<std::vector<trace::NameId>> balanced;
  for (const std::string& text : what_if.balance) {
    whole_program = whole_program || lower_case(text) == "all";
    balanced.push_back(lower_case(text) == "all" ? std::vector<trace::NameId>()
                                                 : finder.find("balance", text));
  }
  std::size_t groups = 0;
  for (const std::vector<trace::NameId>& group : whole_program ? finder.all() : balanced) {
    if (!group.empty() && changes_[group.front()].group == unbalanced) {
      std::ranges::for_each(group, [&](trace::NameId region) { changes_[region].group = groups; });
      ++groups;
    }
  }
  if (groups > 0) {
    const auto ranks = static_cast<std::size_t>(trace.ranks());
    require_memory(static_cast<double>(sizeof(double) * (groups + 2) * ranks) * cutter.steps(),
                   "balancing those regions");
    factors_.resize(groups);
    std::ranges::generate(factors_, [&] { return Matrix(ranks, cutter.steps()); });
    gained_ = Matrix(ranks, cutter.steps());
    filled_ = Matrix(whole_program ? ranks : 0, cutter.steps());
    add_up(trace, cutter);
    for (std::size_t step = 0; step < cutter.steps(); ++step) {
      balance_step(step, whole_program);
    }
  }
}

void Rescaling::add_up(const trace::Trace& trace, const WorkCutter& cutter) {
  for (int rank = 0; rank < trace.ranks(); ++rank) {
    WorkCutter own = cutter;
    for (trace::Reader reader(trace, rank); reader.next();) {
      for (const auto& [region, step, seconds, waited_s] : own.cut(reader)) {
        if (filled_.size() > 0) {
          filled_(static_cast<std::size_t>(rank), step) += waited_s;
        }
        if (const auto [factor, group] = changes_[region]; group != unbalanced) {
          factors_[group](static_cast<std::size_t>(rank), step) += factor * seconds;
        }
      }
    }
  }
}

/// For the whole program, a region stays with the ranks that have it.
void Rescaling::balance_step(std::size_t step, bool whole_program) {
  const std::size_t ranks = gained_.ranks();
  std::vector<double> sums(ranks);
  for (Matrix& cells : factors_) {
    double total = 0;
    double sharers = 0;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      total += cells(rank, step);
      sharers += !whole_program || cells(rank, step) > 0 ? 1 : 0;
    }
    for (std::size_t rank = 0; rank < ranks && total > 0; ++rank) {
      double& cell = cells(rank, step);
      (cell > 0 ? sums[rank] : gained_(rank, step)) += cell > 0 || !whole_program ? total / sharers : 0;
      cell = cell > 0 ? total / sharers / cell : 0;
    }
  }
  if (whole_program) {
    equalise(step, sums);
  }
}

/// A rank that lacks work gets it where it waited, since that is where the others had theirs.
void Rescaling::equalise(std::size_t step, std::span<const double> sums) {
  const double mean = std::reduce(sums.begin(), sums.end()) / static_cast<double>(sums.size());
  for (std::size_t rank = 0; rank < sums.size(); ++rank) {
    double& filled = filled_(rank, step);
    filled = filled > 0 ? std::max(mean - sums[rank], 0.0) / filled : 0;
    if (filled > 0) {
      continue;
    }
    gained_(rank, step) = sums[rank] > 0 ? 0 : mean;
    for (Matrix& cells : factors_) {
      cells(rank, step) *= sums[rank] > 0 ? mean / sums[rank] : 0;
    }
  }
}

double Rescaling::seconds_of(int rank, const Work& work) const {
  const auto [factor, group] = changes_[work.region];
  const auto row = static_cast<std::size_t>(rank);
  return work.seconds * factor * (group == unbalanced ? 1 : factors_[group](row, work.step)) +
         (filled_.size() > 0 ? filled_(row, work.step) * work.waited_s : 0);
}

}  // namespace wavescale::replay
