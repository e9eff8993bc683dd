#pragma once

#include <vector>

#include <wavescale/platform/placement.hpp>
#include <wavescale/trace/summary.hpp>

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

}  // namespace wavescale
