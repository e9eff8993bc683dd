#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include <wavescale/study/diagnosis/functions.hpp>

namespace wavescale::diagnosis {
namespace {

constexpr std::size_t listed_functions = 5;
/// Of the difference, that a function has to hold with its callees.
constexpr double most_of_it = 0.6;
/// A function differs about as clearly as another if it has this share of its contrast.
constexpr double like_contrast = 0.85;
/// Of the time lost. With a smaller difference in CPU time, the slow ranks were not running.
constexpr double least_explained = 0.25;
/// A few samples' worth, below which their absence says nothing.
constexpr double telling_loss_s = 0.03;

struct PathExcess {
  const probe::SampledPath* path;
  /// On a slow rank, and beyond another.
  double seconds = 0;
  double excess_s = 0;
};

struct Function {
  /// With its callees.
  double seconds = 0;
  double excess_s = 0;
  double own_excess_s = 0;
  /// The excess at each line.
  std::map<std::string, double> places;
  /// The path through it with the most, and how far out it lies on that.
  const PathExcess* largest = nullptr;
  std::size_t depth = 0;

  double contrast() const { return excess_s / seconds; }
  std::string place() const {
    return std::ranges::max_element(places, {}, [](const auto& entry) { return entry.second; })->first;
  }
};

std::vector<PathExcess> compare_ranks(const probe::Samples& samples, const Cause& cause) {
  const auto is_slow = [&](int rank) {
    return std::ranges::any_of(cause.runs, [at = static_cast<std::size_t>(rank)](const Interval& run) {
      return at >= run.begin && at < run.end;
    });
  };
  const auto slow = static_cast<double>(std::ranges::count_if(samples.ranks, is_slow));
  const double others = static_cast<double>(samples.ranks.size()) - slow;
  const bool by_ranks = slow > 0 && others > 0 && (cause.lasting || slow <= others);
  std::vector<PathExcess> paths;
  for (const probe::SampledPath& path : samples.paths) {
    if (path.region != cause.region && std::ranges::count(cause.joined, path.region) == 0) {
      continue;
    }
    if (!by_ranks) {
      paths.push_back({&path, std::reduce(path.seconds.begin(), path.seconds.end()), path.swing_s});
      continue;
    }
    std::array<double, 2> sums{};  // on the others, and on the slow
    for (std::size_t index = 0; index < path.ranks.size(); ++index) {
      sums.at(is_slow(path.ranks[index]) ? 1 : 0) += path.seconds[index];
    }
    paths.push_back({&path, sums[1] / slow, sums[1] / slow - sums[0] / others});
  }
  return paths;
}

std::map<std::string, Function> add_up(const probe::Samples& samples, std::span<const PathExcess> paths) {
  std::map<std::string, Function> functions;
  for (const PathExcess& one : paths) {
    std::set<std::string_view> seen;  // a recursive function counts once
    for (const std::uint64_t number : one.path->frames) {
      const auto& [name, place] = samples.frames[number];
      if (!seen.insert(name).second) {
        continue;
      }
      Function& function = functions[name];
      function.seconds += one.seconds;
      function.excess_s += one.excess_s;
      function.own_excess_s += seen.size() == 1 ? one.excess_s : 0;
      function.places[place] += one.excess_s;
      if (function.largest == nullptr || one.excess_s > function.largest->excess_s) {
        function.largest = &one;
        function.depth = seen.size();
      }
    }
  }
  return functions;
}

/// One that several functions call says less than its caller does.
bool is_helper(const probe::Samples& samples, const std::string& function) {
  std::set<std::string_view> callers;
  for (const probe::SampledPath& path : samples.paths) {
    for (std::size_t at = 0; at + 1 < path.frames.size(); ++at) {
      if (const std::string& caller = samples.frames[path.frames[at + 1]].function;
          samples.frames[path.frames[at]].function == function && caller != function) {
        callers.insert(caller);
      }
    }
  }
  return callers.size() > 1;
}

bool is_outermost(const std::string& function) {
  return function == "main" || function == "_start";
}

using Entry = std::pair<const std::string, Function>;

/// Of those that hold most of the difference, the innermost of those in which the slow ranks stand out most.
const Entry* choose(const probe::Samples& samples, const std::map<std::string, Function>& functions,
                    double excess_s) {
  std::vector<const Entry*> candidates;
  double best_contrast = 0;
  for (const Entry& entry : functions) {
    if (entry.second.excess_s >= most_of_it * excess_s && !is_outermost(entry.first)) {
      candidates.push_back(&entry);
      best_contrast = std::max(best_contrast, entry.second.contrast());
    }
  }
  std::erase_if(candidates,
                [&](const Entry* entry) { return entry->second.contrast() < like_contrast * best_contrast; });
  if (candidates.empty()) {
    return &*std::ranges::max_element(functions, {},
                                      [](const Entry& entry) { return entry.second.own_excess_s; });
  }
  return std::ranges::min(candidates, {}, [&](const Entry* entry) {
    return std::tuple(is_helper(samples, entry->first), entry->second.depth);
  });
}

}  // namespace

void name_functions(const probe::Samples& samples, Cause& cause) {
  const std::vector<PathExcess> paths = compare_ranks(samples, cause);
  const double excess_s =
      std::transform_reduce(paths.begin(), paths.end(), 0.0, std::plus(), std::mem_fn(&PathExcess::excess_s));
  const double each_loses = cause.time_lost / (cause.lasting ? 1 : static_cast<double>(cause.rank_count));
  if (excess_s < least_explained * each_loses) {
    cause.off_processor = cause.lasting && cause.time_lost > telling_loss_s;
    return;
  }
  const std::map<std::string, Function> functions = add_up(samples, paths);
  const auto& [name, chosen] = *choose(samples, functions, excess_s);
  cause.function = name;
  cause.place = chosen.place().empty() ? std::nullopt : std::optional(chosen.place());
  for (bool is_past = false; const std::uint64_t frame : chosen.largest->path->frames) {
    const std::string& function = samples.frames[frame].function;
    if (is_past && function != name && function != "_start") {
      cause.callers.push_back(function);
    }
    is_past = is_past || function == name;
  }
  for (const auto& [other, function] : functions) {
    if (constexpr double least_share = 0.05; function.own_excess_s > least_share * excess_s) {
      cause.functions.push_back({other, function.place(), function.own_excess_s});
    }
  }
  std::ranges::stable_sort(cause.functions, std::greater(), &FunctionExcess::excess_s);
  cause.functions.resize(std::min(cause.functions.size(), listed_functions));
}

}  // namespace wavescale::diagnosis
