// One recording, and the sums that are compared with those of others.
#pragma once

#include <memory>

#include <wavescale/workloads/predict/calls.hpp>
#include <wavescale/workloads/predict/peers.hpp>
#include <wavescale/workloads/recorded_work.hpp>

namespace wavescale::predict {

inline constexpr int most_recorded_ranks = 4096;

struct Volume {
  double calls = 0;
  double bytes = 0;

  void add(const Volume& more, double times = 1) {
    calls += times * more.calls;
    bytes += times * more.bytes;
  }
};

struct SiteUse {
  /// For each side. A collective sends from each member to itself.
  std::array<std::map<Edge, Volume>, 2> channels;
  /// Without those that have no peer.
  double calls = 0;
  double seconds = 0;

  std::vector<Edge> edges(std::size_t side) const;
  /// The most calls on one channel.
  double repeats() const;
};

struct Recording {
  /// A folder that `record --trace` or a traced run wrote, or a trace. Throws InputError.
  explicit Recording(const std::filesystem::path& given);

  int ranks() const { return trace.ranks(); }
  double all_work_s() const;
  /// The region under whose name this one counts.
  std::string leader_of(const std::string& region) const {
    return joined.contains(region) ? joined.at(region) : region;
  }

  std::filesystem::path source;
  trace::Trace trace;
  std::optional<probe::Recording> record;
  /// Of the archive beside the trace: how many regions it has, and for those that are one piece of work, the
  /// name of the largest.
  std::size_t regions = 0;
  std::map<std::string, std::string> joined;

  std::uint32_t steps = 0;
  std::map<CallSite, SiteUse> sites;
  std::vector<std::vector<int>> communicators;
  /// Over all ranks, and on the first.
  std::map<std::string, double> work_s;
  std::map<std::string, double> root_work_s;
  /// Point-to-point.
  Volume messages;
};

/// A recording with its grid.
struct Evidence {
  std::shared_ptr<const Recording> recording;
  Grid grid;
};

/// The axes along which the members are all the ranks, in their order.
std::optional<Axes> axes_of(std::span<const int> members, const Grid& grid);

}  // namespace wavescale::predict
