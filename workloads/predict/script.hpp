// What one recorded rank did, in a form that a rank of any grid can do.
#pragma once

#include <wavescale/workloads/predict/loops.hpp>

namespace wavescale::predict {

// A rank's requests are grouped by the call that waits for them.
inline constexpr std::uint32_t blocking_slot = 0;
/// Waited for only at the end.
inline constexpr std::uint32_t background_slot = 1;

struct Statement {
  float bytes = 0;
  std::uint32_t site = no_site;
  /// Among the scripts' peers, of which the first is none.
  std::array<std::uint32_t, 2> peers{};
  std::array<int, 2> tags{};
  /// Among the scripts' size classes.
  std::uint32_t sizes = 0;
  std::uint32_t slot = blocking_slot;
  /// Of the computing before it.
  std::uint16_t region = 0;
  /// A collective's, among the scripts' communicators.
  std::uint8_t communicator = 0;
  /// A collective that all ranks make in the same step.
  bool joins_all = false;
};

struct Script {
  std::vector<Statement> statements;
  /// Of computing before each.
  std::vector<float> seconds;
  /// Where each step begins, and the last ends. A loop lies in one step.
  std::vector<std::uint32_t> steps;
  std::vector<Loop> loops;
  std::uint32_t slots = 0;
};

/// Messages whose sizes follow one law: those of one exchange or site that travel along the same axes.
struct SizeClass {
  std::vector<CallSite> sites;
  Axes along = 0;
};

/// All of a recording's ranks.
struct Scripts {
  /// Without `by_rules`, every peer is an offset and no loop grows.
  Scripts(Calls calls, const Evidence& base, const Growth& growth, bool by_rules);

  /// Their computing stays.
  void drop(std::uint32_t exchange);
  /// Its messages then match by their order alone.
  void ignore_tags(std::uint32_t exchange);

  std::vector<Script> ranks;
  std::vector<CallSite> sites;
  /// For each site, the first of those that its calls meet, directly or through others.
  std::vector<std::uint32_t> exchanges;
  /// Those on a communicator that is no row, plane or whole of the grid.
  std::vector<std::uint32_t> odd_exchanges;
  std::vector<Peer> peers{{}};
  std::vector<SizeClass> sizes{{}};
  /// Each stands for all communicators along its axes. The first is the world.
  std::vector<Axes> communicators;
  /// The largest first. Those that are one piece of work are joined, and the least are pooled.
  std::vector<std::string> regions;
};

}  // namespace wavescale::predict
