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

void get_residuals(TokenReader::Cursor& saved, TokenTables& tables, std::span<std::int32_t> residuals,
                   const std::int32_t* contexts) {
  auto [plain, words, state, other_state] = saved;
  for (std::size_t at = 0; at < residuals.size(); ++at) {
    const auto [table_index, shift] = context_uses[contexts[at]];
    TokenTable& table = tables[table_index];
    const unsigned slot = state % (1U << frequency_bits);
    const unsigned token = token_at(table, slot);
    state = table.frequency(token) * (state >> frequency_bits) + slot - table.starts[token];
    const unsigned refill = 16 * static_cast<unsigned>(state < least_rans_state);
    state = state << refill | words.get(refill);
    std::swap(state, other_state);
    table.learn(token);
    if (token == escape_token) [[unlikely]] {
      residuals[at] = static_cast<std::int32_t>(plain.get(token_bits[token]));
    } else {
      const std::int64_t first = (std::int64_t{token_starts[token]} << shift) - (1 << shift >> 1);
      residuals[at] = static_cast<std::int32_t>(first + plain.get(token_bits[token] + shift));
    }
  }
  saved = {plain, words, state, other_state};
}

}  // namespace
}  // namespace wavescale::tile_codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavescale::tile_codec {

HWY_EXPORT(get_residuals);

TokenReader::TokenReader(ByteReader& in)
    : cursor_{BitReader(in.get_block()), BitReader(in.get_raw(in.rest().size()))} {
  cursor_.state = cursor_.words.get(8 * rans_state_bytes);
  cursor_.other_state = cursor_.words.get(8 * rans_state_bytes);
}

void TokenReader::get(std::span<std::int32_t> residuals, const std::int32_t* contexts) {
  HWY_DYNAMIC_DISPATCH(get_residuals)(cursor_, tables_, residuals, contexts);
}

void TokenReader::finish() const {
  if (cursor_.state != least_rans_state || cursor_.other_state != least_rans_state ||
      !cursor_.plain.used_up() || !cursor_.words.used_up()) {
    throw InputError("the data is corrupt: a tile's residuals do not end where the tile does");
  }
}

}  // namespace wavescale::tile_codec
#endif
