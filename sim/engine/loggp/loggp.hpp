#pragma once

#include <cstdint>

#include <wavescale/engine/engine.hpp>

namespace wavescale {

class Machine;
struct Dependencies;

enum class Routing : std::uint8_t {
  deterministic,
  adaptive,  ///< Each message takes the one of a few routes by which it would arrive first.
};

struct NetworkOptions {
  /// Whether messages queue for the links of their route.
  bool contention = true;
  Routing routing = Routing::deterministic;
};

/// Runs the program on the machine's ranks, in the event engine. It fills `dependencies` if they
/// are asked for, at about 150 bytes a message. Throws Deadlock.
Simulated simulate_loggp(const Machine& machine, NetworkOptions options, const RankProgram& program,
                         Dependencies* dependencies = nullptr);

}  // namespace wavescale
