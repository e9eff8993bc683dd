#pragma once

#include <wavescale/base/matrix.hpp>
#include <wavescale/load/part_store.hpp>

namespace wavescale {

/// Decodes these ranks and steps of a region into `out`, reading only the parts that they need.
void decode_window(const PartStore& store, std::size_t region, Interval ranks, Interval steps,
                   MatrixSpan<double> out, unsigned threads);

}  // namespace wavescale
