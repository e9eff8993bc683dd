#pragma once

#include <filesystem>

#include <wavescale/cli/command.hpp>

namespace wavescale::cli {

/// Runs a job in a child process, so that SimGrid's aborts and the kernel's kills end in a message and
/// status 1. However it ends, it leaves nothing half written at the files or folders that it writes.
Exit isolated(const std::function<Exit()>& job, const std::vector<std::filesystem::path>& outputs = {});

}  // namespace wavescale::cli
