#pragma once

#include <functional>
#include <span>
#include <string>

#include <wavescale/study/sweep/case_folder.hpp>
#include <wavescale/study/sweep/shard.hpp>

namespace wavescale::sweep {

struct RunnerOptions {
  /// How many cases may run at once, memory permitting.
  std::size_t jobs = 1;
  Shard shard;
  /// The command with which a failure is recorded.
  std::function<std::string(const Case&)> rerun;
  /// Called now and then, for a small part of the time, so that a long sweep can be looked at.
  std::function<void()> show_so_far;
  /// For a bar under this name, in place of a line for each case.
  std::string stage;
};

/// Runs those of the cases that are not finished, each in a child process and in this order as far as memory
/// allows, and returns how many they were. Throws InputError, before any runs, if one cannot fit.
std::size_t run_cases(const SweepFolder& folder, std::span<const std::size_t> cases,
                      const RunnerOptions& options);

}  // namespace wavescale::sweep
