#include <algorithm>
#include <cmath>

#include <wavescale/load/compress.hpp>
#include <wavescale/load/layout.hpp>
#include <wavescale/load/threads.hpp>
#include <wavescale/study/diagnosis/trace_loads.hpp>
#include <wavescale/trace/summary.hpp>
#include <wavescale/workloads/replay/work.hpp>

namespace wavescale::diagnosis {
namespace {

constexpr std::size_t most_regions = 256;
constexpr std::size_t most_cells = std::size_t{1} << 25U;
/// To rank the regions, where there are too many.
constexpr int sampled_ranks = 16;

/// Calls `use` with each piece of the rank's computing, and returns how long the rank ran.
template <typename Use>
double for_each_piece(const trace::Trace& trace, int rank, replay::WorkCutter cutter, const Use& use) {
  trace::Reader reader(trace, rank);
  while (reader.next()) {
    std::ranges::for_each(cutter.cut(reader), use);
  }
  return 1e-9 * static_cast<double>(reader.began_ns() + reader.event().duration_ns);
}

std::vector<trace::NameId> largest_regions(const trace::Trace& trace, const replay::WorkCutter& cutter) {
  std::vector<trace::NameId> regions = replay::regions_of(trace);
  if (regions.size() > most_regions) {
    std::vector<double> seconds(trace.names.size());
    for (int rank = 0; rank < trace.ranks(); rank += std::max(trace.ranks() / sampled_ranks, 1)) {
      for_each_piece(trace, rank, cutter,
                     [&](const replay::Work& work) { seconds[work.region] += work.seconds; });
    }
    std::ranges::stable_sort(regions, std::greater(), [&](trace::NameId region) { return seconds[region]; });
    regions.resize(most_regions);
  }
  return regions;
}

}  // namespace

TraceLoads loads_of(const trace::Trace& trace, unsigned threads) {
  trace::check_expansion(trace::summarise(trace).events);
  const replay::WorkCutter cutter(trace, 1e9);
  std::vector<NamedMatrix> regions;
  std::vector<std::size_t> row_of(std::max<std::size_t>(trace.names.size(), 1), most_regions);
  for (const trace::NameId region : largest_regions(trace, cutter)) {
    constexpr std::size_t longest_name = 1000;
    const std::string name = replay::region_name(trace, region).substr(0, longest_name);
    const auto same = std::ranges::find(regions, name, &NamedMatrix::name);
    row_of[region] = static_cast<std::size_t>(same - regions.begin());
    if (same == regions.end()) {
      regions.push_back({name});
    }
  }
  if (regions.size() == most_regions) {
    regions.push_back({"other functions"});
  }
  const auto ranks = static_cast<std::size_t>(trace.ranks());
  const std::size_t together =
      divide_up(cutter.steps(), std::max<std::size_t>(most_cells / ranks / regions.size(), 1));
  std::vector<Matrix> loads(regions.size(), Matrix(ranks, divide_up(cutter.steps(), together)));
  std::vector<double> ran_s(ranks);
  parallel_for(ranks, threads, [&](std::size_t rank) {
    ran_s[rank] = for_each_piece(trace, static_cast<int>(rank), cutter, [&](const replay::Work& work) {
      loads[std::min(row_of[work.region], loads.size() - 1)](rank, work.step / together) += work.seconds;
    });
  });
  for (std::size_t region = 0; region < regions.size(); ++region) {
    regions[region].values = loads[region];
  }
  return {Archive(compress(regions, {.bound = {Bound::Kind::lossless}, .preset = Preset::fast}, threads)),
          trace.header.origin == trace::Origin::text ? NAN : std::ranges::max(ran_s)};
}

}  // namespace wavescale::diagnosis
