// SimGrid's engine exists once in a process and aborts on errors, so call these in a child process.
#pragma once

#include <filesystem>

#include <wavescale/engine/engine.hpp>
#include <wavescale/platform/machine.hpp>

namespace wavescale {

/// Runs the program on the machine's ranks under SMPI, once in a process. Without `eager_sends` every send
/// waits for its receive, which spares SMPI a search that grows with the number of messages in flight.
Simulated simulate_smpi(const Machine& machine, bool eager_sends, const RankProgram& program);

/// Loads the file into the process's engine, or under `smpirun` takes what that has loaded. Throws
/// InputError.
XmlPlatform read_simgrid_xml(const std::filesystem::path& file);

std::string simgrid_version();

}  // namespace wavescale
