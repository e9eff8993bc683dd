// How a replay turns collectives into messages. A trace says only what was called, so this is the replay's
// choice.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include <wavescale/comm/comm.hpp>
#include <wavescale/trace/event.hpp>

namespace wavescale::replay {

/// One member's part in a collective, in bytes. Members are numbered from the root.
struct Blocks {
  /// One member's block, or the whole vector of a reduction.
  std::uint64_t bytes = 0;
  /// For each member where the sizes differ, or for each neighbour.
  std::vector<std::uint64_t> sent;
  std::vector<std::uint64_t> received;
  std::vector<int> destinations;
  std::vector<int> sources;

  std::uint64_t to(int member) const { return sent.empty() ? bytes : sent[static_cast<std::size_t>(member)]; }
  std::uint64_t from(int member) const {
    return received.empty() ? bytes : received[static_cast<std::size_t>(member)];
  }
};

Blocks blocks_of(const trace::Event& event);

/// The Comm's ranks are the members, with the root at 0, and its messages meet no others whatever their tag.
using Algorithm = Task<> (*)(Comm&, const Blocks&);

struct Algorithms {
  std::string_view name;
  Algorithm (*choose)(trace::Call call);
};

/// `tree` is what wavescale's own workloads use, collective networks included. `simgrid` is SMPI's defaults.
extern const std::array<Algorithms, 2> algorithm_sets;

/// Whether each member has a message for every other under way at once, whatever the call's sizes.
bool starts_all_pairs(const Algorithms& algorithms, trace::Call call);

}  // namespace wavescale::replay
