// The model of residuals. A residual is one of 32 tokens plus plain bits. Its context, the size that the
// predictor expects of it, picks a table of token frequencies, which both sides learn as they go.
#pragma once

#include <array>
#include <cstdint>

namespace wavescale::tile_codec {

constexpr std::size_t token_count = 32;
constexpr unsigned escape_token = token_count - 1;  ///< Followed by the residual's 32 bits.
constexpr unsigned frequency_bits = 15;

/// Context c expects a mean |residual| of 2^(c / contexts_per_octave + least_log_scale).
constexpr int contexts_per_octave = 3;
constexpr int least_log_scale = -9;
constexpr int context_count = 36 * contexts_per_octave;
constexpr int table_count = 35;

/// Contexts past the last table share the last octave's tables, and send their residuals' low bits plain.
struct ContextUse {
  std::uint8_t table = 0;
  std::uint8_t shift = 0;
};

inline constexpr auto context_uses = [] {
  std::array<ContextUse, context_count> uses{};
  for (int context = 0; context < context_count; ++context) {
    const int shift = context < table_count ? 0 : (context - table_count) / contexts_per_octave + 1;
    uses[context] = {static_cast<std::uint8_t>(context - shift * contexts_per_octave),
                     static_cast<std::uint8_t>(shift)};
  }
  return uses;
}();

/// Token t stands for the 2^token_bits[t] values from token_starts[t].
inline constexpr std::array<std::uint8_t, token_count> token_bits{
    10, 7, 5, 4, 3, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 7, 10, 32};
inline constexpr auto token_starts = [] {
  std::array<std::int32_t, token_count> starts{-1222};
  for (std::size_t token = 1; token < token_count; ++token) {
    starts[token] = starts[token - 1] + (1 << token_bits[token - 1]);
  }
  return starts;
}();
static_assert(token_starts[15] == 0);

class TokenTable {
 public:
  /// Token t owns the slots from starts[t] to starts[t + 1], out of 2^frequency_bits, and at least one.
  alignas(64) std::array<std::uint16_t, token_count + 1> starts{};

  TokenTable() = default;
  /// Starts from a heavy-tailed guess.
  explicit TokenTable(double scale);

  unsigned frequency(unsigned token) const { return starts[token + 1] - starts[token]; }

  void learn(unsigned token) {
    counts_[token] += count_unit;
    if (--until_refresh_ == 0) [[unlikely]] {
      refresh();
    }
  }

 private:
  static constexpr std::uint32_t count_unit = 256;

  void refresh();

  std::uint32_t until_refresh_ = 0;
  std::array<std::uint32_t, token_count> counts_{};
};

using TokenTables = std::array<TokenTable, table_count>;

const TokenTables& initial_token_tables();

/// Two rANS states take turns. Each stays in [2^24, 2^40) by moving 16 bits at a time.
constexpr std::uint64_t least_rans_state = std::uint64_t{1} << 24U;
constexpr unsigned rans_state_bytes = 5;

}  // namespace wavescale::tile_codec
