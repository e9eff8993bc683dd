#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include <wavescale/load/tile/enc_tokens.hpp>

namespace wavescale::tile_codec {
namespace {

/// The token of each value from token_starts[0] on, and then the escape.
constexpr auto tokens_by_value = [] {
  std::array<std::uint8_t, token_starts[escape_token] - token_starts[0] + 1> tokens{};
  for (std::uint8_t token = 0; token <= escape_token; ++token) {
    std::fill(tokens.begin() + (token_starts[token] - token_starts[0]), tokens.end(), token);
  }
  return tokens;
}();

}  // namespace

void TokenWriter::put(std::span<const std::int32_t> residuals, const std::int32_t* contexts) {
  slots_.resize(slots_.size() + residuals.size());
  Slots* slots = std::to_address(slots_.end()) - residuals.size();
  for (std::size_t at = 0; at < residuals.size(); ++at) {
    const auto [table_index, shift] = context_uses[contexts[at]];
    const std::int64_t centred = std::int64_t{residuals[at]} + (1 << shift >> 1);
    const auto position = static_cast<std::size_t>((centred >> shift) - token_starts[0]);
    const unsigned token = tokens_by_value[std::min(position, tokens_by_value.size() - 1)];
    TokenTable& table = tables_[table_index];
    slots[at] = {table.starts[token], static_cast<std::uint16_t>(table.frequency(token))};
    table.learn(token);
    if (token == escape_token) [[unlikely]] {
      plain_.put(static_cast<std::uint32_t>(residuals[at]), token_bits[token]);
    } else {
      plain_.put(centred - (std::int64_t{token_starts[token]} << shift), token_bits[token] + shift);
    }
  }
}

void TokenWriter::finish(ByteWriter& out) const {
  std::vector<std::uint16_t> words(slots_.size() + 1);
  std::size_t next = words.size() - 1;
  std::uint64_t state = least_rans_state;
  std::uint64_t other = least_rans_state;
  for (std::size_t at = slots_.size(); at-- > 0;) {
    const auto [start, count] = slots_[at];
    std::swap(state, other);
    const auto full = static_cast<unsigned>(state >> (8 * rans_state_bytes - frequency_bits) >= count);
    words[next] = static_cast<std::uint16_t>(state);
    next -= full;
    state >>= 16 * full;
    state = (state / count << frequency_bits) + state % count + start;
  }
  out.put_block(plain_.view());
  out.put_raw(std::as_bytes(std::span(&state, 1)).first(rans_state_bytes));
  out.put_raw(std::as_bytes(std::span(&other, 1)).first(rans_state_bytes));
  out.put_raw(std::as_bytes(std::span(words).subspan(next + 1)));
}

}  // namespace wavescale::tile_codec
