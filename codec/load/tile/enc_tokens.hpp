#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/tile/bits.hpp>
#include <wavescale/load/tile/tokens.hpp>

namespace wavescale::tile_codec {

class TokenWriter {
 public:
  /// Room for `capacity` residuals.
  explicit TokenWriter(std::size_t capacity) { slots_.reserve(capacity); }

  void put(std::span<const std::int32_t> residuals, const std::int32_t* contexts);
  void finish(ByteWriter& out) const;

 private:
  struct Slots {
    std::uint16_t start;
    std::uint16_t count;
  };

  TokenTables tables_ = initial_token_tables();
  std::vector<Slots> slots_;  ///< Kept until the end, because rANS codes backwards.
  BitWriter plain_;
};

}  // namespace wavescale::tile_codec
