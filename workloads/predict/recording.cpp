#include <algorithm>
#include <numeric>
#include <ranges>

#include <wavescale/workloads/predict/recording.hpp>
#include <wavescale/workloads/replay/replay.hpp>

namespace wavescale::predict {
namespace {

void add_archive(const std::filesystem::path& folder, Recording& recording) {
  const Archive archive = Archive::open(folder / "load.wsl");
  const RecordedFiles files = RecordedFiles::in(folder);
  recording.record = files.recording;
  recording.regions = archive.regions().size();
  for (const WorkGroup& group : group_work(archive, files)) {
    for (const std::size_t region : group) {
      recording.joined[archive.region(region).name] = archive.region(group.front()).name;
    }
  }
}

void add_use(int rank, const RecordedCall& call, bool is_collective, SiteUse& use) {
  for (const std::size_t side : {sending, receiving}) {
    if (is_collective ? side == sending : call.peers[side] >= 0) {
      use.channels[side][{rank, is_collective ? rank : call.peers[side]}].add({1, call.bytes});
    }
  }
  use.calls += is_collective || std::ranges::max(call.peers) >= 0 ? 1 : 0;
}

void add_up(const Calls& calls, Recording& recording) {
  std::vector<SiteUse> uses(calls.sites.size());
  std::vector<double> work_s(recording.trace.names.size() + 1);
  std::vector<double> root_work_s;
  for (int rank = 0; const std::vector<RecordedCall>& list : calls.ranks) {
    for (const RecordedCall& call : list) {
      const bool is_collective = trace::is_collective(calls.site_of(call).call);
      add_use(rank, call, is_collective, uses[call.site]);
      recording.messages.add({1, call.bytes}, !is_collective && call.peers[sending] >= 0 ? 1 : 0);
      work_s[call.region] += call.seconds;
    }
    if (rank++ == 0) {
      root_work_s = work_s;
    }
  }
  for (std::size_t site = 0; site < uses.size(); ++site) {
    uses[site].seconds = calls.site_seconds[site];
    recording.sites[calls.sites[site]] = std::move(uses[site]);
  }
  for (const trace::NameId region : replay::regions_of(recording.trace)) {
    recording.work_s[replay::region_name(recording.trace, region)] += work_s[region];
    recording.root_work_s[replay::region_name(recording.trace, region)] += root_work_s[region];
  }
  for (const auto& [id, members] : calls.communicators) {
    recording.communicators.emplace_back(members.begin(), members.end());
  }
  recording.steps = calls.steps;
}

}  // namespace

std::vector<Edge> SiteUse::edges(std::size_t side) const {
  const auto keys = std::views::keys(channels[side]);
  return {keys.begin(), keys.end()};
}

double SiteUse::repeats() const {
  double most = 0;
  for (const auto& [edge, volume] : channels | std::views::join) {
    most = std::max(most, volume.calls);
  }
  return most;
}

Recording::Recording(const std::filesystem::path& given) : source(given), trace(replay::open_trace(given)) {
  try {
    if (ranks() > most_recorded_ranks) {
      throw InputError("it has {} ranks, and a prediction learns from up to {}", ranks(),
                       most_recorded_ranks);
    }
    if (const auto folder = replay::folder_of(given);
        folder && std::filesystem::exists(*folder / "load.wsl")) {
      add_archive(*folder, *this);
    }
    add_up(Calls(trace), *this);
  } catch (const InputError& error) {
    throw InputError("{}: {}", given.string(), error.what());
  }
}

double Recording::all_work_s() const {
  const auto seconds = std::views::values(work_s);
  return std::accumulate(seconds.begin(), seconds.end(), 0.0);
}

std::optional<Axes> axes_of(std::span<const int> members, const Grid& grid) {
  Axes axes = 0;
  for (const int member : members) {
    axes |= grid.between(members.front(), member);
  }
  return std::ssize(members) == grid.size(axes) && std::ranges::is_sorted(members) ? std::optional(axes)
                                                                                   : std::nullopt;
}

}  // namespace wavescale::predict
