#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace wavescale {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

/// Maps 0, -1, 1, -2, ... to 0, 1, 2, 3, ...
constexpr std::uint64_t zigzag(std::int64_t value) {
  return (static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63);
}

constexpr std::int64_t unzigzag(std::uint64_t code) {
  return static_cast<std::int64_t>((code >> 1U) ^ (0 - (code & 1U)));
}

/// Appends little-endian numbers, LEB128 varints and length-prefixed blocks.
class ByteWriter {
 public:
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  void put(Number value) {
    put_raw(std::as_bytes(std::span(&value, 1)));
  }
  void put_varint(std::uint64_t value);
  void put_raw(ByteView bytes);
  void put_block(ByteView bytes);
  void put_string(std::string_view text) { put_block(std::as_bytes(std::span(text))); }

  std::size_t size() const { return bytes_.size(); }
  ByteView view() const { return bytes_; }
  Bytes take() { return std::exchange(bytes_, {}); }

 private:
  Bytes bytes_;
};

/// Reads what ByteWriter wrote. Throws InputError rather than read past the end.
class ByteReader {
 public:
  explicit ByteReader(ByteView bytes) : rest_(bytes) {}

  template <typename Number>
    requires std::is_arithmetic_v<Number>
  Number get() {
    Number value{};
    std::memcpy(&value, get_raw(sizeof value).data(), sizeof value);
    return value;
  }
  std::uint64_t get_varint();
  ByteView get_raw(std::size_t size);
  ByteView get_block() { return get_raw(get_varint()); }
  std::string get_string();

  ByteView rest() const { return rest_; }

 private:
  ByteView rest_;
};

}  // namespace wavescale
