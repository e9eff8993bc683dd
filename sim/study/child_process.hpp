#pragma once

#include <functional>

namespace wavescale {

/// Runs `job` in a child process that dies with this one, and returns its exit status. An interrupt or a
/// request to terminate is passed on to it. Throws Error if a signal ended it. The job must not throw.
int run_in_child(const std::function<int()>& job);

}  // namespace wavescale
