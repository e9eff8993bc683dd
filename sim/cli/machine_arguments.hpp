#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <wavescale/cli/command.hpp>
#include <wavescale/platform/machine.hpp>

namespace wavescale::cli {

/// A machine as a command line names it.
struct MachineArguments {
  std::string platform;
  std::optional<std::string> placement;

  Option placement_option(bool has_traffic = false);
  /// This may load SimGrid's engine, so call it in a child process.
  Platform read() const;
  /// The placement `graph` needs `traffic`.
  Machine place(Platform read, std::int64_t ranks,
                const std::function<std::vector<Exchange>()>& traffic = {}) const;
};

inline constexpr const char* platform_help = "A built-in name, or a JSON or SimGrid XML file";

}  // namespace wavescale::cli
