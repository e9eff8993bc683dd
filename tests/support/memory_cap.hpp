#pragma once

#include <string>

namespace wavescale::test {

/// AddressSanitizer reserves terabytes of addresses, so it cannot run under a cap.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool can_cap_memory = false;
#else
inline constexpr bool can_cap_memory = true;
#endif

/// The command line with 977 MiB of addresses, where a cap is possible.
inline std::string memory_capped(const std::string& command) {
  return can_cap_memory ? "ulimit -v 1000000; " + command : command;
}

}  // namespace wavescale::test
