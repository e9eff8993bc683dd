// Builds and starts MPI programs as a user would.
#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

#include <wavescale/base/error.hpp>
#include <wavescale/support/mpirun.hpp>
#include <wavescale/support/shell.hpp>

namespace wavescale::test {

/// Throws Error, with what the command printed, unless it ended well.
inline Outcome succeed(Outcome outcome) {
  if (outcome.status != 0) {
    throw Error("a command ended with status {}:\n{}{}", outcome.status, outcome.out, outcome.err);
  }
  return outcome;
}

/// The start of a command line. `mpi` is "openmpi" or "mpich".
inline std::string mpirun(std::string_view mpi, int ranks) {
  return "timeout 200 " + (mpi == "openmpi" ? mpirun(ranks) : fmt::format("mpirun.mpich -n {}", ranks));
}

/// What the shell turns into the flags of one of the probe's .pc files.
inline std::string flags_of(std::string_view package) {
  return fmt::format("$(PKG_CONFIG_PATH='{}' pkg-config --cflags --libs {})",
                     (build_dir() / "probe").string(), package);
}

/// For programs/sleeps.F90.
inline std::string fortran_flags(int binding, std::string_view usleep = "usleep") {
  return fmt::format(R"(-DBINDING={} '-DUSLEEP="{}"')", binding, usleep);
}

/// Makes ./app from one of tests/probe/programs.
inline Outcome compile(const ScratchDir& folder, std::string_view compiler, std::string_view program,
                       std::string_view flags = "") {
  std::filesystem::copy_file(source_dir() / "tests/probe/programs" / program, folder / program);
  return shell(folder, fmt::format("{} -g -O2 {} -o app {}", compiler, program, flags));
}

}  // namespace wavescale::test
