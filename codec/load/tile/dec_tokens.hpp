#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/tile/bits.hpp>
#include <wavescale/load/tile/tokens.hpp>

namespace wavescale::tile_codec {

class TokenReader {
 public:
  /// What changes with each residual, apart from the tables.
  struct Cursor {
    RansStates states{};
    const std::uint16_t* next_word = nullptr;
    const std::uint16_t* last_word = nullptr;  ///< One more than the stream has.
    bool sparse = false;                       ///< The last run took about a bit for each token, or less.
  };

  /// Takes all that is left of `in`.
  explicit TokenReader(ByteReader& in);

  /// One run, as it was put.
  void get(std::span<std::int32_t> residuals, const std::int32_t* contexts);
  /// Throws InputError unless the stream ends here.
  void finish() const;

 private:
  TokenModel model_;
  BitReader plain_;
  std::vector<std::uint16_t> words_;
  Cursor cursor_;
  std::vector<std::int32_t> with_bits_;  ///< Places in the current run.
};

}  // namespace wavescale::tile_codec
