#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace wavescale::tile_codec {

/// Each thread keeps its large blocks for its next tile. malloc would hand them back to the kernel, and
/// faulting them in again takes a third as long as the fast preset's whole work.
inline std::pmr::memory_resource* scratch_memory(std::size_t bytes) {
  thread_local std::pmr::unsynchronized_pool_resource pool(
      {.max_blocks_per_chunk = 1, .largest_required_pool_block = std::size_t{1} << 21U});
  return bytes >= std::size_t{1} << 16U ? &pool : std::pmr::new_delete_resource();
}

template <typename Value>
struct ScratchAllocator {
  using value_type = Value;

  Value* allocate(std::size_t count) {
    return static_cast<Value*>(scratch_memory(count * sizeof(Value))->allocate(count * sizeof(Value)));
  }
  void deallocate(Value* values, std::size_t count) {
    scratch_memory(count * sizeof(Value))->deallocate(values, count * sizeof(Value));
  }
  bool operator==(const ScratchAllocator&) const = default;
};

/// An array about the size of a tile. It stays with the thread that made it.
template <typename Value>
using Scratch = std::vector<Value, ScratchAllocator<Value>>;

}  // namespace wavescale::tile_codec
