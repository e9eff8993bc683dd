// The efficiencies of the POP centre of excellence, which say where a run's time went.
#pragma once

#include <span>

#include <wavescale/engine/engine.hpp>
#include <wavescale/options/json_text.hpp>

namespace wavescale {

/// In seconds.
struct Efficiency {
  /// Of the ranks' computing.
  double mean_useful = 0;
  double most_useful = 0;
  /// The run, on an ideal network and on the real one.
  double ideal = 0;
  double real = 0;
};

Efficiency efficiency_of(std::span<const double> useful_s, double ideal_s, double real_s);

/// The five efficiencies, which are null for a program that never computes, and the times behind them.
Json efficiency_json(const Efficiency& efficiency);

/// Runs the program with no latency, no overhead and unlimited bandwidth, and returns when its last rank
/// ends. Messages above the eager limit still wait for their receive.
double time_on_ideal_network(std::uint64_t eager_limit, int ranks, const RankProgram& program);

}  // namespace wavescale
