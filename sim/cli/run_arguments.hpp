// What `wavescale run`, wavescale-smpi and wavescale-mpi have in common.
#pragma once

#include <wavescale/cli/config_arguments.hpp>
#include <wavescale/study/run_config.hpp>
#include <wavescale/study/staged_folder.hpp>

namespace wavescale::cli {

struct RunArguments : ConfigArguments {
  std::vector<Option> run_options(bool offers_dry_run = false);

  /// Throws InputError, also if the run would replace what it reads.
  RunConfig load(const Surroundings& surroundings) const;

  /// Adds the page to a finished run and publishes it. Then prints the result, and says on standard error
  /// which of the config's expectations it does not meet.
  Exit finish(const StagedFolder& staged, const Json& result, const RunConfig& run) const;
};

}  // namespace wavescale::cli
