#pragma once

#include <wavescale/report/sweep/sweep.hpp>

namespace wavescale::report {

/// Reads a sweep's results.json. Throws InputError.
Page sweep_page(const std::filesystem::path& file);

}  // namespace wavescale::report
