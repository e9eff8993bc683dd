// The computer that this program runs on.
#pragma once

#include <cstdint>

#include <wavescale/base/memory.hpp>

namespace wavescale {

struct HostUsage {
  double wall_s = 0;
  double cpu_s = 0;
  std::uint64_t peak_rss_bytes = 0;
};

/// Of this process, since it began.
HostUsage host_usage();

}  // namespace wavescale
