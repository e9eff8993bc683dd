#pragma once

#include <wavescale/report/page.hpp>

namespace wavescale::report {

/// From the tuning.json of `wavescale tune`. Throws InputError.
Page tuning_page(const std::filesystem::path& file);

}  // namespace wavescale::report
