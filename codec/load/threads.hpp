#pragma once

#include <cstddef>
#include <functional>

namespace wavescale {

/// Calls `task` with each index below `count`, on up to `threads` threads, where 0 means one for each core.
/// If tasks throw, it stops early and rethrows for the lowest index.
void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task);

}  // namespace wavescale
