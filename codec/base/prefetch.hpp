#pragma once

#include <cstddef>
#include <cstdint>

namespace wavescale {

inline constexpr std::size_t cache_line = 64;

/// Starts loading these bytes into the cache. Any address will do, even a null or a stale one.
inline void prefetch(const void* first, std::size_t bytes = 1) {
  for (std::size_t offset = 0; offset < bytes; offset += cache_line) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): adding to a null pointer is undefined.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(first) + offset));
  }
  asm volatile("");  // GCC drops the calls of a function that does nothing but prefetch
}

}  // namespace wavescale
