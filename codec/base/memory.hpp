#pragma once

#include <string_view>

namespace wavescale {

/// What a new job can take without swapping or meeting a limit of its process or its control group.
double available_memory_bytes();

/// Throws InputError, which begins with `job`, unless so much is available.
void require_memory(double bytes, std::string_view job);

}  // namespace wavescale
