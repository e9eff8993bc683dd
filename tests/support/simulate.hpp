#pragma once

#include <wavescale/engine/loggp/loggops.hpp>

namespace wavescale::test {

/// Runs rank code on the event engine; link wavescale::engine. Without `buffered`, every send waits for its
/// receive, as MPI allows, so code that relies on buffering deadlocks.
inline Simulated simulate(int ranks, const RankProgram& program, bool buffered = false) {
  return simulate_loggops({.eager_limit = buffered ? 65535U : 0U}, ranks, program);
}

}  // namespace wavescale::test
