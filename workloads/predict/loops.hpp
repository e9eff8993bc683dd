// Loops that turn more often on a larger grid. Some show by their peers, as a butterfly or a root's round of
// all ranks does. Those with one peer, as in a ring, show only from one recording to the next.
#pragma once

#include <wavescale/workloads/predict/recording.hpp>

namespace wavescale::predict {

struct Loop {
  std::uint32_t begin = 0;
  /// Calls in a turn.
  std::uint32_t body = 0;
  std::uint32_t recorded_turns = 0;
  Turns turns;

  std::uint32_t end() const { return begin + body * recorded_turns; }
};

struct FoundLoop : Loop {
  /// For each call of the body and its two sides; `Move::none` where the peer stays.
  std::vector<std::array<Peer, 2>> sweeps;
};

/// How the program's loops grow from one recording to the next.
struct Growth {
  explicit Growth(std::span<const Evidence> evidence);

  /// Whether most calls follow the number of steps, and that differs.
  bool follows_steps = false;
  std::map<CallSite, Turns> sites;
};

/// For each rank, in order and apart.
std::vector<std::vector<FoundLoop>> find_loops(const Calls& calls, const Evidence& base,
                                               const Growth& growth);

}  // namespace wavescale::predict
