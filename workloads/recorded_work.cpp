#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <boost/dynamic_bitset.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/load/region_names.hpp>
#include <wavescale/workloads/recorded_work.hpp>

namespace wavescale {
namespace {

/// Of the busiest rank's total, and of the largest cell. Less does not count as reaching the region.
constexpr double least_rank_presence = 0.05;
constexpr double least_cell_presence = 0.02;
/// In a larger archive, cells share their bits.
constexpr std::size_t most_cell_bits = std::size_t{1} << 22U;
/// Two regions run different code if each has so many seconds of samples, and they have less than that share
/// in common.
constexpr double telling_samples_s = 0.05;
constexpr double least_common_code = 0.1;

using CallPath = std::vector<std::string>;

struct Automatic {
  std::size_t region = 0;
  const CallPath* from = nullptr;
  const CallPath* to = nullptr;
  /// The calls that lead to the function which holds both ends, outermost first, and that function.
  CallPath context;
  /// That reach it.
  boost::dynamic_bitset<> ranks;
  boost::dynamic_bitset<> cells;
  /// Seconds in each innermost function.
  std::map<std::string, double> code;
  double sampled_s = 0;
};

std::string function_of(const std::string& frame) {
  return frame.substr(0, frame.find(" ("));
}

CallPath context_of(const CallPath& from, const CallPath& to) {
  const auto [inside, other] = std::mismatch(from.rbegin(), from.rend() - 1, to.rbegin(), to.rend() - 1);
  CallPath context(from.rbegin(), inside);

  if (inside != from.rend() - 1 && function_of(*inside) == function_of(*other)) {
    context.push_back(function_of(*inside));
  } else if (!context.empty()) {
    context.back() = function_of(context.back());
  }
  return context;
}

void find_presence(Automatic& found, const Archive& archive, unsigned threads) {
  const Figures& figures = archive.region(found.region).figures;
  const std::size_t rows = std::clamp<std::size_t>(most_cell_bits / archive.steps(), 1, archive.ranks());
  found.ranks.resize(archive.ranks());
  found.cells.resize(rows * archive.steps());
  const auto note = [&](std::size_t first, MatrixView loads) {
    for (std::size_t row = 0; row < loads.ranks(); ++row) {
      double total = 0;
      for (std::size_t step = 0; step < loads.steps(); ++step) {
        total += std::isfinite(loads(row, step)) ? loads(row, step) : 0;
        found.cells[(first + row) % rows * loads.steps() + step] |=
            loads(row, step) > least_cell_presence * figures.max.value;
      }
      found.ranks[first + row] = total > least_rank_presence * figures.largest_rank_total.value();
    }
  };
  archive.stream(found.region, {}, note, threads);
}

void add_code(Automatic& region, const std::string& name, const probe::Samples& samples) {
  for (const probe::SampledPath& path : samples.paths) {
    if (path.region == name) {
      const double seconds = std::reduce(path.seconds.begin(), path.seconds.end());
      region.code[samples.frames[path.frames.front()].function] += seconds;
      region.sampled_s += seconds;
    }
  }
}

/// The share of their samples that they have in common; NaN if those are too few to tell.
double common_code(const Automatic& one, const Automatic& other) {
  double common = 0;
  for (const auto& [function, seconds] : one.code) {
    if (const auto same = other.code.find(function); same != other.code.end()) {
      common += std::min(seconds / one.sampled_s, same->second / other.sampled_s);
    }
  }
  return std::min(one.sampled_s, other.sampled_s) > telling_samples_s ? common : NAN;
}

bool share_an_end(const Automatic& one, const Automatic& other) {
  return *one.from == *other.from || *one.to == *other.to;
}

/// A call in tail position loses its caller's frame, so one context may lack the other's last function.
bool are_near(const Automatic& one, const Automatic& other) {
  const auto& [shorter, longer] = std::minmax(
      one.context, other.context, [](const CallPath& a, const CallPath& b) { return a.size() < b.size(); });
  const auto is_same = [](const std::string& a, const std::string& b) {
    return a == b || a == function_of(b);
  };
  return share_an_end(one, other) ||
         (longer.size() <= shorter.size() + 1 &&
          std::ranges::equal(shorter, std::span(longer).first(shorter.size()), is_same));
}

class Grouping {
 public:
  explicit Grouping(std::size_t regions) : leaders_(regions) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  std::size_t leader_of(std::size_t region) const { return leaders_[region]; }

  /// As at a wall of the domain, where one region may stand for several of the inner ranks'.
  void join_other_ranks(std::span<const Automatic> regions) {
    for_each_pair(regions, [&](const Automatic& one, const Automatic& other) {
      return are_near(one, other) && !one.ranks.intersects(other.ranks);
    });
  }

  /// As in a loop's first turn, or where another call follows in every tenth.
  void join_other_steps(std::span<const Automatic> regions) {
    const auto cells_of = [&](const Automatic& member) {
      boost::dynamic_bitset<> cells = member.cells;
      for (const Automatic& region : regions) {
        if (leaders_[region.region] == leaders_[member.region]) {
          cells |= region.cells;
        }
      }
      return cells;
    };
    for_each_pair(regions, [&](const Automatic& one, const Automatic& other) {
      return share_an_end(one, other) && !cells_of(one).intersects(cells_of(other));
    });
  }

 private:
  template <typename Test>
  void for_each_pair(std::span<const Automatic> regions, const Test& are_one) {
    for (auto one = regions.begin(); one != regions.end(); ++one) {
      for (auto other = regions.begin(); other != one; ++other) {
        const auto [kept, joined] = std::minmax({leaders_[one->region], leaders_[other->region]});
        const bool differ = common_code(*one, *other) < least_common_code;
        if (kept != joined && !differ && one->ranks.any() && other->ranks.any() && are_one(*one, *other)) {
          std::ranges::replace(leaders_, joined, kept);
        }
      }
    }
  }

  std::vector<std::size_t> leaders_;
};

/// The largest first.
std::vector<Automatic> automatic_regions(const Archive& archive, const RecordedFiles& files,
                                         unsigned threads) {
  std::vector<Automatic> found;
  for (std::size_t region = 0; files.recording && region < archive.regions().size(); ++region) {
    const std::string& name = archive.region(region).name;
    const auto listed = std::ranges::find(files.recording->regions, name, &probe::RecordedRegion::name);
    if (listed != files.recording->regions.end() && listed->from && listed->to && !listed->from->empty() &&
        !listed->to->empty()) {
      found.push_back({region, &*listed->from, &*listed->to, context_of(*listed->from, *listed->to)});
      find_presence(found.back(), archive, threads);
      if (files.samples) {
        add_code(found.back(), name, *files.samples);
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [&](const Automatic& one) { return archive.region(one.region).figures.total(); });
  return found;
}

void check(const probe::Samples& samples, const std::filesystem::path& file) {
  for (const probe::SampledPath& path : samples.paths) {
    if (path.frames.empty() || std::ranges::max(path.frames) >= samples.frames.size() ||
        path.ranks.size() != path.seconds.size()) {
      throw InputError("{} is damaged: a path's lists do not fit together", file.string());
    }
  }
}

}  // namespace

RecordedFiles RecordedFiles::in(const std::filesystem::path& folder) {
  RecordedFiles files;
  if (std::filesystem::exists(folder / probe::recording_name)) {
    files.recording = fields::read<probe::Recording>(folder / probe::recording_name);
  }
  if (const auto file = folder / probe::samples_name; files.recording && std::filesystem::exists(file)) {
    check(files.samples.emplace(fields::read<probe::Samples>(file)), file);
  }
  return files;
}

std::vector<WorkGroup> group_work(const Archive& archive, const RecordedFiles& files, unsigned threads) {
  const std::vector<Automatic> automatic = automatic_regions(archive, files, threads);
  Grouping grouping(archive.regions().size());
  grouping.join_other_ranks(automatic);
  grouping.join_other_steps(automatic);
  std::map<std::size_t, WorkGroup> by_leader;
  for (std::size_t region = 0; region < archive.regions().size(); ++region) {
    if (is_work_region(archive.region(region).name)) {
      by_leader[grouping.leader_of(region)].push_back(region);
    }
  }
  std::vector<WorkGroup> groups;
  for (auto& [first, group] : by_leader) {
    std::ranges::stable_sort(group, std::greater(),
                             [&](std::size_t region) { return archive.region(region).figures.total(); });
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace wavescale
