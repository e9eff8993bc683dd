#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <wavescale/comm/comm.hpp>

namespace wavescale {

/// Called once for each rank.
using RankProgram = std::function<Task<>(Comm&)>;

/// Some ranks wait for what will never happen.
class Deadlock : public Error {
 public:
  using Error::Error;
};

struct Simulated {
  std::uint64_t messages = 0;
  /// When each rank ended, in seconds.
  std::vector<double> finish_s;
};

}  // namespace wavescale
