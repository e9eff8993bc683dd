#include <algorithm>
#include <cmath>
#include <numeric>

#include <wavescale/load/tile/portable_math.hpp>
#include <wavescale/load/tile/tokens.hpp>

namespace wavescale::tile_codec {

TokenTable::TokenTable(double scale) {
  // Student's t with two degrees of freedom, as wide as gives rounded values a mean size near `scale`.
  const double spread = 0.5 * scale * scale + 0.3 * scale;
  const auto below = [&](std::int32_t value) {
    const double edge = value - 0.5;
    return edge / (2 * std::sqrt(spread + edge * edge));
  };
  const double weight = 32 * count_unit;
  for (unsigned token = 0; token < escape_token; ++token) {
    const double share = below(token_starts[token + 1]) - below(token_starts[token]);
    counts_[token] = static_cast<std::uint32_t>(weight * share);
  }
  refresh();
}

void TokenTable::refresh() {
  const std::uint32_t total = std::accumulate(counts_.begin(), counts_.end(), 0U);
  const std::uint64_t slots_per_count = (std::uint64_t{(1U << frequency_bits) - token_count} << 32U) / total;
  std::uint64_t before = 0;
  for (unsigned token = 0; token < token_count; ++token) {
    starts[token] = static_cast<std::uint16_t>((before * slots_per_count >> 32U) + token);
    before += counts_[token];
  }
  starts[token_count] = 1U << frequency_bits;
  until_refresh_ = std::min(total / count_unit / 4, 512U);
  if (total > 8192 * count_unit) {
    for (std::uint32_t& count : counts_) {
      count -= count / 4;
    }
  }
}

const TokenTables& initial_token_tables() {
  static const TokenTables tables = [] {
    TokenTables initial;
    for (int context = 0; context < table_count; ++context) {
      initial[context] = TokenTable(soft_exp2((context + 0.5) / contexts_per_octave + least_log_scale));
    }
    return initial;
  }();
  return tables;
}

}  // namespace wavescale::tile_codec
