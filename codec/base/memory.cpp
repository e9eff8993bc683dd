#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include <sys/resource.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/memory.hpp>
#include <wavescale/base/units.hpp>

namespace wavescale {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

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
    const bool version_2 = line.starts_with("0::/");
    if (!version_2 && line.find(":memory:/") == std::string::npos) {
      continue;
    }
    std::filesystem::path group = version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const auto& part : std::filesystem::path(line.replace(0, line.find('/'), 1, '.'))) {
      group /= part;
      if (double bytes = 0;
          std::ifstream(group / (version_2 ? "memory.max" : "memory.limit_in_bytes")) >> bytes) {
        limit = std::min(limit, bytes);
      }
    }
  }
  return limit;
}

}  // namespace

double available_memory_bytes() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({free_on_host(), limit_of_control_group(), static_cast<double>(address_space.rlim_cur)});
}

void require_memory(double bytes, std::string_view job) {
  // Asking the system takes as long as a job of this size.
  constexpr double trifling = 1e7;
  if (const double available = bytes > trifling ? available_memory_bytes() : bytes; bytes > available) {
    throw InputError("{} would need about {} of memory, and {} is available", job,
                     format_quantity(bytes, Dimension::size), format_quantity(available, Dimension::size));
  }
}

}  // namespace wavescale
