#pragma once

#include <algorithm>

#include <wavescale/base/matrix.hpp>
#include <wavescale/load/part_store.hpp>

namespace wavescale {

inline Interval overlap(Interval one, Interval other) {
  return {std::max(one.begin, other.begin), std::min(one.end, other.end)};
}

inline Interval counted_from(std::size_t origin, Interval interval) {
  return {interval.begin - origin, interval.end - origin};
}

/// Decodes these ranks and steps of a region into `out`, reading only the parts that they need.
void decode_window(const PartStore& store, std::size_t region, Interval ranks, Interval steps,
                   MatrixSpan<double> out, unsigned threads);

}  // namespace wavescale
