#pragma once

#include <wavescale/cli/command.hpp>
#include <wavescale/study/child_process.hpp>

namespace wavescale::cli {

/// Runs a job in a child process, so that SimGrid's aborts and the kernel's kills end in a message and
/// status 1.
inline Exit isolated(const std::function<Exit()>& job) {
  return static_cast<Exit>(run_in_child([&] { return static_cast<int>(guarded(job)); }));
}

}  // namespace wavescale::cli
