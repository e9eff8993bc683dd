#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include <sys/resource.h>

#include <wavescale/study/host.hpp>

namespace wavescale {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();
const auto began_at = std::chrono::steady_clock::now();

double free_on_host() {
  std::ifstream table("/proc/meminfo");
  std::string word;
  while (table >> word && word != "MemAvailable:") {
  }
  double kibibytes = 0;
  return table >> kibibytes ? kibibytes * 1024 : unlimited;
}

/// Batch systems and containers limit a job through its group or one above it.
double limit_of_control_group() {
  std::ifstream membership("/proc/self/cgroup");
  double limit = unlimited;
  for (std::string line; std::getline(membership, line);) {
    std::filesystem::path group = "/sys/fs/cgroup";
    for (const auto& part :
         std::filesystem::path(line.starts_with("0::/") ? line.replace(0, 3, 1, '.') : "")) {
      group /= part;
      if (double bytes = 0; std::ifstream(group / "memory.max") >> bytes) {
        limit = std::min(limit, bytes);
      }
    }
  }
  return limit;
}

double seconds_in(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
}

}  // namespace

double available_memory_bytes() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({free_on_host(), limit_of_control_group(), static_cast<double>(address_space.rlim_cur)});
}

HostUsage host_usage() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - began_at).count(),
          seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime),
          static_cast<std::uint64_t>(usage.ru_maxrss) * 1024};
}

}  // namespace wavescale
