#pragma once

#include <cstdint>
#include <span>

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/tile/bits.hpp>
#include <wavescale/load/tile/tokens.hpp>

namespace wavescale::tile_codec {

class TokenReader {
 public:
  /// What changes with each residual, apart from the tables.
  struct Cursor {
    BitReader plain;
    BitReader words;
    std::uint64_t state = 0;
    std::uint64_t other_state = 0;
  };

  /// Takes all that is left of `in`.
  explicit TokenReader(ByteReader& in);

  void get(std::span<std::int32_t> residuals, const std::int32_t* contexts);
  /// Throws InputError unless the stream ends here.
  void finish() const;

 private:
  TokenTables tables_ = initial_token_tables();
  Cursor cursor_;
};

}  // namespace wavescale::tile_codec
