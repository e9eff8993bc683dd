#pragma once

#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace wavescale {

/// Objects keep their keys in the order written, so that files read well.
using Json = nlohmann::ordered_json;

/// Reads a config. Comments are allowed, and keys are made canonical. Throws InputError, starting with
/// `origin`.
Json parse_config(std::string_view text, std::string_view origin);

/// In lower case and with `_` for `-`: "Max-Error" is "max_error".
std::string canonical_key(std::string_view key);

/// Indented, and ending in a newline.
std::string to_text(const Json& json);

}  // namespace wavescale
