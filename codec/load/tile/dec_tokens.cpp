#include <algorithm>
#include <cstring>
#include <utility>

#include <wavescale/base/error.hpp>
#include <wavescale/load/tile/dec_tokens.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wavescale/load/tile/dec_tokens.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavescale::tile_codec::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

HWY_INLINE unsigned token_at(const TokenTable& table, unsigned slot) {
  const hn::CappedTag<std::int16_t, token_count> tag;
  const auto* starts = reinterpret_cast<const std::int16_t*>(table.starts.data());
  const auto wanted = hn::Set(tag, static_cast<std::int16_t>(slot));
  std::size_t later = 0;
  for (std::size_t at = 0; at < token_count; at += hn::Lanes(tag)) {
    later += hn::CountTrue(tag, hn::Gt(hn::Load(tag, starts + at), wanted));
  }
  return static_cast<unsigned>(token_count - 1 - later);
}

/// Lists the places whose residuals need plain bits, and returns the list's end. Every place gets its token's
/// distance from the zero token, which for the others is the residual.
std::uint32_t* get_tokens(TokenReader::Cursor& cursor, TokenTable* tables, std::span<std::int32_t> residuals,
                          const std::int32_t* contexts, std::uint32_t* listed) {
  auto [first, second, third, fourth] = cursor.states;
  const std::uint16_t* next_word = cursor.next_word;
  const std::uint16_t* const last_word = cursor.last_word;
  for (std::uint32_t at = 0; at < residuals.size() && next_word <= last_word; ++at) {
    const TokenTable& table = tables[context_uses[contexts[at]].table];
    const unsigned slot = first % (1U << frequency_bits);
    const unsigned token = token_at(table, slot);
    const std::uint64_t state = table.sizes[token] * (first >> frequency_bits) + slot - table.starts[token];
    // Arithmetic, since a branch here would often be mispredicted.
    const std::uint64_t low = (state - least_rans_state) >> 63U;
    const std::uint64_t refilled = state << (16 * low) | (*next_word & (0 - low));
    next_word += low;
    first = std::exchange(second, std::exchange(third, std::exchange(fourth, refilled)));
    residuals[at] = static_cast<std::int32_t>(token) - zero_token;
  }
  cursor = {{first, second, third, fourth}, next_word, last_word};
  if (next_word > last_word) {
    throw InputError("the data is cut short: a tile ends before its last residual");
  }
  // Apart from the loop above, whose loads would wait for these stores' addresses.
  for (std::uint32_t at = 0; at < residuals.size(); ++at) {
    const auto [index, shift] = context_uses[contexts[at]];
    const unsigned token = residuals[at] + zero_token;
    tables[index].counts[token] += count_unit;
    *listed = at;
    listed += ((tokens_with_bits >> token & 1U) | shift) != 0 ? 1 : 0;
  }
  return listed;
}

}  // namespace
}  // namespace wavescale::tile_codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavescale::tile_codec {

HWY_EXPORT(get_tokens);

TokenReader::TokenReader(ByteReader& in) : plain_(in.get_block()) {
  for (std::uint64_t& state : cursor_.states) {
    std::memcpy(&state, in.get_raw(rans_state_bytes).data(), rans_state_bytes);
  }
  const ByteView words = in.get_raw(in.rest().size() / 2 * 2);
  words_.resize(words.size() / 2 + 1);
  std::ranges::copy(words, std::as_writable_bytes(std::span(words_)).begin());
  cursor_.next_word = words_.data();
  cursor_.last_word = &words_.back();
  if (!in.rest().empty()) {
    throw InputError("the data is corrupt: a tile's residuals end in half a word");
  }
}

void TokenReader::get(std::span<std::int32_t> residuals, const std::int32_t* contexts) {
  with_bits_.resize(std::max(with_bits_.size(), residuals.size()));
  std::uint32_t* const listed =
      HWY_DYNAMIC_DISPATCH(get_tokens)(cursor_, model_.tables(), residuals, contexts, with_bits_.data());
  BitReader plain = plain_;
  for (const std::uint32_t at : std::span(with_bits_.data(), listed)) {
    const unsigned shift = context_uses[contexts[at]].shift;
    const unsigned token = residuals[at] + zero_token;
    if (token == escape_token) {
      residuals[at] = static_cast<std::int32_t>(plain.get(token_bits[token]));
    } else {
      const std::int64_t least = (std::int64_t{token_starts[token]} << shift) - (1 << shift >> 1);
      residuals[at] = static_cast<std::int32_t>(least + plain.get(token_bits[token] + shift));
    }
  }
  plain_ = plain;
  model_.passed(residuals.size());
}

void TokenReader::finish() const {
  if (cursor_.states != first_rans_states || !plain_.used_up() || cursor_.next_word != cursor_.last_word) {
    throw InputError("the data is corrupt: a tile's residuals do not end where the tile does");
  }
}

}  // namespace wavescale::tile_codec
#endif
