#pragma once

#include <filesystem>
#include <string>

#include <wavescale/options/json_text.hpp>

namespace wavescale {

/// Twelve hexadecimal digits, which do not depend on the order of keys.
std::string digest_of(const Json& json);

/// Of the content of every file that a text in the config names.
std::string digest_of_files(const Json& config, const std::filesystem::path& folder);

}  // namespace wavescale
