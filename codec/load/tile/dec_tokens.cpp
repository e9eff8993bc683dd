#include <algorithm>
#include <cstring>
#include <utility>

#include <wavescale/base/error.hpp>
#include <wavescale/load/tile/dec_tokens.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wavescale/load/tile/dec_tokens.cpp"
#include <hwy/foreach_target.h>

#include <wavescale/load/tile/simd-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace wavescale::tile_codec::HWY_NAMESPACE {
namespace {

HWY_INLINE std::size_t token_at(const TokenTable& table, unsigned slot) {
#if HWY_TARGET == HWY_SCALAR
  return static_cast<std::size_t>(std::ranges::upper_bound(table.starts, slot) - table.starts.begin()) - 1;
#else
  // Two vectors' answers are counted at once, as the odd and the even bytes of one.
  const hn::CappedTag<std::int16_t, token_count / 2> tag;
  const auto* starts = reinterpret_cast<const std::int16_t*>(table.starts.data());
  const auto wanted = hn::Set(tag, static_cast<std::int16_t>(slot));
  const hn::Repartition<std::uint8_t, decltype(tag)> bytes;
  const auto later_at = [&](std::size_t at) HWY_ATTR {
    return hn::BitCast(bytes, hn::VecFromMask(tag, hn::Gt(hn::Load(tag, starts + at), wanted)));
  };
  std::size_t later = 0;
  for (std::size_t at = 0; at < token_count; at += 2 * hn::Lanes(tag)) {
    later += hn::CountTrue(bytes, hn::MaskFromVec(hn::OddEven(later_at(at), later_at(at + hn::Lanes(tag)))));
  }
  return token_count - 1 - later;
#endif
}

/// A branch is the quicker where it is seldom taken, and is otherwise often mispredicted.
template <bool Seldom>
HWY_INLINE void refill(std::uint64_t& state, const std::uint16_t*& next_word) {
  if constexpr (Seldom) {
    state = state < least_rans_state ? state << 16U | *next_word++ : state;
  } else {
    const std::uint64_t is_low = (state - least_rans_state) >> 63U;
    state = state << 16 * is_low | (*next_word & -is_low);
    next_word += is_low;
  }
}

/// Each place gets its token's distance from the zero token, which without plain bits is the residual.
template <bool Sparse>
HWY_INLINE void get_tokens(TokenReader::Cursor& cursor, TokenTable* tables, std::span<std::int32_t> residuals,
                           const std::int32_t* contexts) {
  const std::uint16_t* next_word = cursor.next_word;
  const auto get = [&](std::uint64_t& state, std::size_t at) HWY_ATTR {
    const TokenTable& table = tables[context_uses[contexts[at]].table];
    const unsigned slot = state % (1U << frequency_bits);
    const std::size_t token = token_at(table, slot);
    state = table.sizes[token] * (state >> frequency_bits) + (slot - table.starts[token]);
    refill<Sparse>(state, next_word);
    residuals[at] = static_cast<std::int32_t>(token) - zero_token;
  };
  auto [first, second, third, fourth] = cursor.states;
  std::size_t at = 0;
  for (; at + 4 <= residuals.size() && next_word <= cursor.last_word; at += 4) {
    get(first, at);
    get(second, at + 1);
    get(third, at + 2);
    get(fourth, at + 3);
  }
  for (; at < residuals.size() && next_word <= cursor.last_word; ++at) {
    get(first, at);
    first = std::exchange(second, std::exchange(third, std::exchange(fourth, first)));
  }
  cursor.states = {first, second, third, fourth};
  cursor.sparse = 12 * (next_word - cursor.next_word) < std::ssize(residuals);
  cursor.next_word = next_word;
}

/// Lists the places that may need plain bits, and returns the list's end.
std::int32_t* get_run(TokenReader::Cursor& cursor, TokenTable* tables, std::span<std::int32_t> residuals,
                      const std::int32_t* contexts, std::int32_t* listed) {
  cursor.sparse ? get_tokens<true>(cursor, tables, residuals, contexts)
                : get_tokens<false>(cursor, tables, residuals, contexts);
  if (cursor.next_word > cursor.last_word) {
    throw InputError("the data is cut short: a tile ends before its last residual");
  }
  // Apart from that loop, whose loads would wait for these stores' addresses.
  for (std::size_t at = 0; at < residuals.size(); ++at) {
    tables[context_uses[contexts[at]].table].counts[residuals[at] + zero_token] += count_unit;
  }
  return list_plain(residuals, contexts, listed);
}

}  // namespace
}  // namespace wavescale::tile_codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavescale::tile_codec {

HWY_EXPORT(get_run);

TokenReader::TokenReader(ByteReader& in) : plain_(in.get_block()) {
  for (std::uint64_t& state : cursor_.states) {
    std::memcpy(&state, in.get_raw(rans_state_bytes).data(), rans_state_bytes);
  }
  const ByteView words = in.get_raw(in.rest().size() / 2 * 2);
  words_.resize(words.size() / 2 + cursor_.states.size());  // each may read one past the end
  std::ranges::copy(words, std::as_writable_bytes(std::span(words_)).begin());
  cursor_.next_word = words_.data();
  cursor_.last_word = &words_[words.size() / 2];
  if (!in.rest().empty()) {
    throw InputError("the data is corrupt: a tile's residuals end in half a word");
  }
}

void TokenReader::get(std::span<std::int32_t> residuals, const std::int32_t* contexts) {
  with_bits_.resize(std::max(with_bits_.size(), residuals.size()));
  std::int32_t* const listed =
      HWY_DYNAMIC_DISPATCH(get_run)(cursor_, model_.tables(), residuals, contexts, with_bits_.data());
  BitReader plain = plain_;
  for (const std::int32_t at : std::span(with_bits_.data(), listed)) {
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
