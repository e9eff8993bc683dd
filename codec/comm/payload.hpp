#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace wavescale {

/// What a send or a write carries: real bytes, or only a size where nobody reads the content.
struct Outgoing {
  const std::byte* data = nullptr;
  std::uint64_t size = 0;
  bool lasting = false;

  static Outgoing sized(std::uint64_t bytes) { return {nullptr, bytes}; }

  template <typename Value, std::size_t Extent>
    requires std::is_trivially_copyable_v<Value>
  static Outgoing of(std::span<Value, Extent> values) {
    return {std::as_bytes(values).data(), values.size_bytes()};
  }

  template <typename Value>
  static Outgoing value(const Value& value) {
    return of(std::span(&value, 1));
  }

  /// Promises that the bytes stay unchanged until they are received, which spares a simulator its eager copy.
  Outgoing unchanging() const { return {data, size, true}; }
};

/// Where a receive puts its message, which may be shorter but not longer.
struct Incoming {
  std::byte* data = nullptr;
  std::uint64_t size = 0;

  static Incoming sized(std::uint64_t bytes) { return {nullptr, bytes}; }

  template <typename Value, std::size_t Extent>
    requires std::is_trivially_copyable_v<Value>
  static Incoming of(std::span<Value, Extent> values) {
    return {std::as_writable_bytes(values).data(), values.size_bytes()};
  }

  template <typename Value>
  static Incoming value(Value& value) {
    return of(std::span(&value, 1));
  }
};

}  // namespace wavescale
