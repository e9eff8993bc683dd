#pragma once

#include <string>

#include <fmt/core.h>

namespace wavescale::test {

/// Begins a command line on Open MPI, for any user and on any number of cores.
inline std::string mpirun(int ranks) {
  return fmt::format("mpirun.openmpi --allow-run-as-root --oversubscribe --mca mpi_yield_when_idle 1 -n {}",
                     ranks);
}

}  // namespace wavescale::test
