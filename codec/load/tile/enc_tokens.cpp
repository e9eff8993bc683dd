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

std::int64_t centred(std::int32_t residual, unsigned shift) {
  return std::int64_t{residual} + (1 << shift >> 1);
}

unsigned token_of(std::int32_t residual, unsigned shift) {
  const auto position = static_cast<std::size_t>((centred(residual, shift) >> shift) - token_starts[0]);
  return tokens_by_value[std::min(position, tokens_by_value.size() - 1)];
}

}  // namespace

void TokenWriter::put(std::span<const std::int32_t> residuals, const std::int32_t* contexts) {
  with_bits_.resize(std::max(with_bits_.size(), residuals.size()));
  TokenTable* const tables = model_.tables();
  Slots* const slots = &slots_[size_];
  std::uint32_t* listed = with_bits_.data();
  for (std::uint32_t at = 0; at < residuals.size(); ++at) {
    unsigned index = contexts[at];
    unsigned token = static_cast<unsigned>(residuals[at]) - token_starts[7] + 7U;
    if (index >= table_count || token - 7 > 16) [[unlikely]] {
      token = token_of(residuals[at], context_uses[index].shift);
      index = context_uses[index].table;
      *listed++ = at;
    }
    TokenTable& table = tables[index];
    slots[at] = {table.starts[token], table.sizes[token]};
    table.counts[token] += count_unit;
  }
  for (const std::uint32_t at : std::span(with_bits_.data(), listed)) {
    const unsigned shift = context_uses[contexts[at]].shift;
    const unsigned token = token_of(residuals[at], shift);
    if (token == escape_token) {
      plain_.put(static_cast<std::uint32_t>(residuals[at]), token_bits[token]);
    } else {
      plain_.put(centred(residuals[at], shift) - (std::int64_t{token_starts[token]} << shift),
                 token_bits[token] + shift);
    }
  }
  size_ += residuals.size();
  model_.passed(residuals.size());
}

void TokenWriter::finish(ByteWriter& out) const {
  Scratch<std::uint16_t> words(size_ + 1);
  std::size_t next = size_;
  auto [first, second, third, fourth] = first_rans_states;
  for (std::size_t at = size_; at-- > 0;) {
    const auto [start, count] = slots_[at];
    std::uint64_t state = std::exchange(fourth, std::exchange(third, std::exchange(second, first)));
    const auto full = static_cast<unsigned>(state >> (8 * rans_state_bytes - frequency_bits) >= count);
    words[next] = static_cast<std::uint16_t>(state);
    next -= full;
    state >>= 16 * full;
    first = (state / count << frequency_bits) + state % count + start;
  }
  out.put_block(plain_.view());
  for (const std::uint64_t state : {first, second, third, fourth}) {
    out.put_raw(std::as_bytes(std::span(&state, 1)).first(rans_state_bytes));
  }
  out.put_raw(std::as_bytes(std::span(words).subspan(next + 1)));
}

}  // namespace wavescale::tile_codec
