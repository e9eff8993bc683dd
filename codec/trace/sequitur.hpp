// Sequitur (Nevill-Manning and Witten, 1997) builds a grammar online, in linear time. It keeps any two
// neighbours from appearing twice, and any rule from being used only once. Here equal neighbours also merge
// into one symbol with a count, so a loop costs the same however often it turns.
#pragma once

#include <cstdint>
#include <memory>

#include <wavescale/trace/grammar.hpp>

namespace wavescale::trace {

class Sequitur {
 public:
  Sequitur();
  Sequitur(Sequitur&& other) noexcept;
  Sequitur& operator=(Sequitur&& other) noexcept;
  ~Sequitur();

  void append(std::int64_t value) {
    if (value != run_value_) {
      end_run();
      run_value_ = value;
    }
    ++run_length_;
  }

  /// The most symbols that it has held at once.
  std::size_t peak_symbols() const;

  /// A sequence that begins with what was appended. Its length is not kept, so all that repeats one period
  /// has one grammar.
  Sequence finish() &&;

 private:
  class Rules;

  void end_run();

  std::int64_t run_value_ = 0;
  std::uint64_t run_length_ = 0;
  /// Most of a trace's sequences are constant, and need none.
  std::unique_ptr<Rules> rules_;
};

}  // namespace wavescale::trace
