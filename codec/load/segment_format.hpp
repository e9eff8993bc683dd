// What an archive that grows has around its segments, as docs/format-wsl.md specifies it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <wavescale/load/format.hpp>

namespace wavescale {

inline constexpr std::size_t lead_in_bytes = 22;

/// The start of the file, which is written again after each segment. `whole_bytes` is where that one ends.
Bytes encode_lead_in(std::uint64_t whole_bytes);
/// Nothing if these first bytes of a file are not a lead-in. Throws InputError if they are a damaged one.
std::optional<std::uint64_t> decode_lead_in(ByteView start);

/// The figures of a region that cannot be had by merging those of its segments.
struct RankTotals {
  std::uint32_t finite_ranks = 0;
  std::uint32_t busiest_rank = 0;
  Sum largest;
};

constexpr std::size_t trailer_bytes(std::size_t regions) {
  return regions * sizeof(RankTotals) + checksum_bytes;
}

/// It ends a segment, with the totals up to there of every region so far, in the order of their appearance.
Bytes encode_trailer(std::span<const RankTotals> regions, std::size_t segment);
/// Throws InputError.
std::vector<RankTotals> decode_trailer(Bytes trailer, std::size_t segment, std::size_t ranks);

}  // namespace wavescale
