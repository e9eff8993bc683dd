#pragma once

#include <cstdint>
#include <filesystem>

#include <wavescale/options/json_text.hpp>

namespace wavescale {

enum class Stage : std::uint8_t { application, compression };

/// Makes the run on the event engine, in a child process and in a hidden folder of `out`, and returns the
/// fields of that stage's CriticalPath. Null if its graph would not fit in memory.
Json critical_path_of_run(const Json& config, const std::filesystem::path& config_folder, Stage stage,
                          const std::filesystem::path& out);

}  // namespace wavescale
