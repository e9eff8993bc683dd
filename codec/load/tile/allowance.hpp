#pragma once

#include <cstdint>

namespace wavescale::tile_codec {

/// How far decoded levels may be from a plane's.
struct Allowance {
  std::int32_t quantum = 1;  ///< Odd. Each level is within half of it, unless there is a budget.
  double budget = 0;         ///< If positive, the most that the squared errors may add up to.
};

}  // namespace wavescale::tile_codec
