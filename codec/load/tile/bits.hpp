// Bits that no model could shorten, packed from the low end of each byte.
#pragma once

#include <cstdint>
#include <cstring>

#include <wavescale/base/bytes.hpp>

namespace wavescale::tile_codec {

class BitWriter {
 public:
  /// `bits` is below 2^count, and count at most 56.
  void put(std::uint64_t bits, unsigned count) {
    if (size_ + sizeof pending_ > bytes_.size()) {
      bytes_.resize(2 * size_ + 64);
    }
    pending_ |= bits << pending_count_;
    pending_count_ += count;
    std::memcpy(&bytes_[size_], &pending_, sizeof pending_);
    size_ += pending_count_ / 8;
    pending_ >>= pending_count_ & ~7U;
    pending_count_ %= 8;
  }

  ByteView view() const { return ByteView(bytes_).first(size_ + (pending_count_ + 7) / 8); }

 private:
  Bytes bytes_;
  std::size_t size_ = 0;
  std::uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

/// Gives zeros past the end, so that its users need to ask `used_up` only once.
class BitReader {
 public:
  explicit BitReader(ByteView bytes) : bytes_(bytes) {}

  std::uint64_t get(unsigned count) {
    const std::size_t byte = position_ / 8;
    std::uint64_t word = 0;
    if (byte + sizeof word <= bytes_.size()) [[likely]] {
      std::memcpy(&word, &bytes_[byte], sizeof word);
    } else {
      for (std::size_t at = bytes_.size(); at > byte; --at) {
        word = word << 8U | std::to_integer<std::uint64_t>(bytes_[at - 1]);
      }
    }
    word >>= position_ % 8;
    position_ += count;
    return word & ((std::uint64_t{1} << count) - 1);
  }

  /// Whether exactly the bytes given were read.
  bool used_up() const { return (position_ + 7) / 8 == bytes_.size(); }

 private:
  ByteView bytes_;
  std::size_t position_ = 0;  ///< In bits.
};

}  // namespace wavescale::tile_codec
