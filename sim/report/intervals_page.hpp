#pragma once

#include <filesystem>

#include <wavescale/options/json_text.hpp>
#include <wavescale/report/page.hpp>

namespace wavescale::report {

/// From what `wavescale intervals --json` prints.
Page page_of_intervals(const Json& summary);

/// From an intervals.json. Throws InputError.
Page intervals_page(const std::filesystem::path& file);

}  // namespace wavescale::report
