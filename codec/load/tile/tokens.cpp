#include <algorithm>
#include <cmath>
#include <numeric>

#include <wavescale/load/tile/portable_math.hpp>
#include <wavescale/load/tile/tokens.hpp>

namespace wavescale::tile_codec {

namespace {

/// The guess that a table starts from is worth this many tokens.
constexpr std::uint32_t guess_weight = 32;

std::uint32_t total_of(const TokenTable& table) {
  return std::accumulate(table.counts.begin(), table.counts.end(), 0U);
}

/// Every token gets one slot, and the rest go by the counts.
void deal_slots(TokenTable& table, std::uint32_t total) {
  const std::uint64_t slots_per_count = (std::uint64_t{(1U << frequency_bits) - token_count} << 32U) / total;
  std::uint64_t counted = 0;
  unsigned start = 0;
  for (unsigned token = 0; token < token_count; ++token) {
    counted += table.counts[token];
    const auto end = static_cast<unsigned>(counted * slots_per_count >> 32U) + token + 1;
    table.starts[token] = static_cast<std::uint16_t>(start);
    table.sizes[token] = static_cast<std::uint16_t>(end - start);
    start = end;
  }
  table.sizes.back() = static_cast<std::uint16_t>((1U << frequency_bits) - table.starts.back());
}

/// Student's t with two degrees of freedom, as wide as gives rounded values a mean size near `scale`.
TokenTable guessed_table(double scale) {
  const double spread = 0.5 * scale * scale + 0.3 * scale;
  const auto below = [&](std::int32_t value) {
    const double edge = value - 0.5;
    return edge / (2 * std::sqrt(spread + edge * edge));
  };
  TokenTable table;
  for (unsigned token = 0; token < escape_token; ++token) {
    const double share = below(token_starts[token + 1]) - below(token_starts[token]);
    table.counts[token] = static_cast<std::uint32_t>(guess_weight * count_unit * share);
  }
  deal_slots(table, total_of(table));
  return table;
}

const std::array<TokenTable, table_count>& guessed_tables() {
  static const auto tables = [] {
    std::array<TokenTable, table_count> guessed;
    for (int context = 0; context < table_count; ++context) {
      guessed[context] = guessed_table(soft_exp2((context + 0.5) / contexts_per_octave + least_log_scale));
    }
    return guessed;
  }();
  return tables;
}

}  // namespace

TokenModel::TokenModel() : tables_(guessed_tables()) {
  totals_.fill(guess_weight * count_unit);
}

void TokenModel::review() {
  next_review_ = seen_ + std::clamp<std::size_t>(seen_ / 8, 16, 2048);
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    TokenTable& table = tables_[index];
    const std::uint32_t total = total_of(table);
    if (total <= totals_[index] + totals_[index] / 8) {
      continue;
    }
    deal_slots(table, total);
    // Older tokens fade, so that a table follows the data.
    while (total_of(table) > 8192 * count_unit) {
      for (std::uint32_t& count : table.counts) {
        count -= count / 4;
      }
    }
    totals_[index] = total_of(table);
  }
}

}  // namespace wavescale::tile_codec
