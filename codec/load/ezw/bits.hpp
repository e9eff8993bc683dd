#pragma once

#include <cstdint>

#include <wavescale/base/bytes.hpp>
#include <wavescale/base/error.hpp>

namespace wavescale::ezw {

/// Fills each byte from its lowest bit.
class BitWriter {
 public:
  /// Up to 32 bits.
  void put(std::uint64_t bits, unsigned count) {
    pending_ |= bits << filled_;
    for (filled_ += count; filled_ >= 8; filled_ -= 8, pending_ >>= 8U) {
      bytes_.push_back(static_cast<std::byte>(pending_));
    }
  }

  /// Pads the last byte with zeros.
  Bytes take() {
    put(0, (8 - filled_) % 8);
    return std::move(bytes_);
  }

 private:
  Bytes bytes_;
  std::uint64_t pending_ = 0;
  unsigned filled_ = 0;
};

class BitReader {
 public:
  explicit BitReader(ByteView bytes) : rest_(bytes) {}

  /// Up to 16 bits. Past the end they are zeros.
  unsigned peek(unsigned count) {
    for (; filled_ < count && !rest_.empty(); filled_ += 8, rest_ = rest_.subspan(1)) {
      pending_ |= std::to_integer<unsigned>(rest_.front()) << filled_;
    }
    return pending_ & ((1U << count) - 1);
  }

  /// Throws InputError past the end.
  unsigned get(unsigned count) {
    const unsigned bits = peek(count);
    if (filled_ < count) {
      throw InputError("the data is corrupt: a stream of bits ends early");
    }
    pending_ >>= count;
    filled_ -= count;
    return bits;
  }

 private:
  ByteView rest_;
  unsigned pending_ = 0;
  unsigned filled_ = 0;
};

}  // namespace wavescale::ezw
