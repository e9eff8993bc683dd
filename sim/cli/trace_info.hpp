// What `info` and `verify` do with a .wst.
#pragma once

#include <optional>
#include <string>

namespace wavescale::cli {

/// By its content, or by its name if that is damaged.
bool is_trace(const std::string& file);

/// `matrix` is a CSV file to write the communication matrix to.
void show_trace(const std::string& file, bool json, const std::optional<std::string>& matrix);

/// Expands every rank. Throws InputError.
void verify_trace(const std::string& file, bool json);

}  // namespace wavescale::cli
