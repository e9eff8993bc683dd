#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <wavescale/workloads/config/json_text.hpp>

namespace wavescale::sweep {

/// Twelve hexadecimal digits, which do not depend on the order of keys.
std::string digest_of(const Json& json);

/// Of their content.
std::string digest_of_files(std::span<const std::string> files, const std::filesystem::path& folder);

}  // namespace wavescale::sweep
