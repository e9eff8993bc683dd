#pragma once

#include <filesystem>

#include <wavescale/report/page.hpp>

namespace wavescale::report {

/// From a sensitivity.json. Throws InputError.
Page sensitivity_page(const std::filesystem::path& file);

}  // namespace wavescale::report
