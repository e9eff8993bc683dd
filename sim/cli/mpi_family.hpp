#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace wavescale::cli {

/// Throws InputError for what the probe is sure to miss, and for a program that links another MPI than the
/// one named.
void check_recordable(const std::filesystem::path& program, const std::optional<std::string>& named);

}  // namespace wavescale::cli
