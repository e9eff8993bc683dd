// What `wavescale run`, wavescale-smpi and wavescale-mpi have in common.
#pragma once

#include <string>
#include <vector>

#include <wavescale/cli/command.hpp>
#include <wavescale/study/run_config.hpp>

namespace wavescale::cli {

struct RunArguments {
  std::string config;
  std::string out;
  std::vector<std::string> changes;
  bool json = false;

  std::vector<Option> options(bool out_required = true);

  /// Prints the result, and says on standard error which of the config's expectations it does not meet.
  Exit report(const Json& result, const RunConfig& run) const;
};

/// The `efficiency` of a run or a replay.
void print_efficiency(const Json& efficiency);

}  // namespace wavescale::cli
