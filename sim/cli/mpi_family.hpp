#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace wavescale::cli {

/// "openmpi" or "mpich": the one that the program links, or else the one asked for, or else its launcher's.
/// Throws InputError.
std::string choose_mpi(const std::filesystem::path& program, const std::optional<std::string>& asked);

}  // namespace wavescale::cli
