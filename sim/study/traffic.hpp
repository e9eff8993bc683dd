#pragma once

#include <algorithm>
#include <ranges>
#include <vector>

#include <wavescale/platform/machine.hpp>
#include <wavescale/trace/summary.hpp>
#include <wavescale/workloads/goal/schedule.hpp>

namespace wavescale {

/// A trace's point-to-point messages, as the placement `graph` weighs them.
inline std::vector<Exchange> traffic_of(const trace::Trace& trace) {
  // An empty message costs something too.
  constexpr double header_bytes = 64;
  std::vector<Exchange> traffic;
  for (const auto& [from, to, sent] : trace::communication_matrix(trace)) {
    traffic.push_back({from, to, sent.bytes + header_bytes * static_cast<double>(sent.count)});
  }
  return traffic;
}

inline std::vector<Exchange> traffic_of(const goal::Schedule& schedule) {
  std::vector<Exchange> traffic;
  for (int rank = 0; const std::vector<goal::Operation>& operations : schedule.ranks) {
    for (const goal::Operation& operation : operations) {
      if (operation.kind == Action::Kind::send) {
        traffic.push_back({rank, operation.peer, static_cast<double>(operation.amount + envelope_bytes)});
      }
    }
    ++rank;
  }
  return traffic;
}

/// Figures about the network then say nothing, and look as if it did not matter.
inline bool is_on_one_node(const Machine& machine) {
  return std::ranges::all_of(std::views::iota(0, machine.ranks()),
                             [&](int rank) { return machine.node_of(rank) == machine.node_of(0); });
}

inline constexpr const char* one_node_note =
    "all ranks share one node, so no message crosses the network; a lower platform.node.ranks spreads them";

}  // namespace wavescale
