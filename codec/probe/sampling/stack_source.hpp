// Copies of one thread's stack, taken as it uses CPU time. Nothing is unwound while the thread is
// interrupted, since that could deadlock or fault.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include <wavescale/base/bytes.hpp>

namespace wavescale::probe {

/// Of a stack's top. Frames beyond are lost.
inline constexpr std::size_t copied_stack_bytes = 8192;

struct StackCopy {
  /// On CLOCK_MONOTONIC.
  double wall = 0;
  /// The CPU time that it stands for.
  double seconds = 0;
  std::uint64_t frame_pointer = 0;
  std::uint64_t stack_pointer = 0;
  std::uint64_t program_counter = 0;
  ByteView stack;
};

class StackSource {
 public:
  StackSource() = default;
  StackSource(const StackSource&) = delete;
  StackSource& operator=(const StackSource&) = delete;
  virtual ~StackSource() = default;

  /// Changes with each copy.
  virtual std::uint64_t progress() const = 0;
  /// The copies since the last call, in order. It holds about a tenth of a second's.
  virtual void read(const std::function<void(const StackCopy&)>& take) = 0;
};

// Each is for the calling thread, and null where it cannot be had.
/// The kernel makes the copies, and sends no signal.
std::unique_ptr<StackSource> open_perf_source();
/// A handler of SIGURG does, unless the program has one.
std::unique_ptr<StackSource> open_timer_source();

}  // namespace wavescale::probe
