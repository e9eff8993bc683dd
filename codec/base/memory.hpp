#pragma once

namespace wavescale {

/// What a new job can take without swapping or meeting a limit of its process or its control group.
double available_memory_bytes();

}  // namespace wavescale
