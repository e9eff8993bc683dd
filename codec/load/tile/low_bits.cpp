#include <vector>

#include <wavescale/base/error.hpp>
#include <wavescale/load/tile/bits.hpp>
#include <wavescale/load/tile/low_bits.hpp>

namespace wavescale::tile_codec {
namespace {

/// Calls visit(cell, twin), where `twin` is a recent cell with the same level, or else the cell itself.
template <typename Visit>
void for_each_with_twin(const Plane& plane, Visit visit) {
  std::vector<std::size_t> recent(4096, plane.size());
  for (std::size_t cell = 0; cell < plane.size(); ++cell) {
    std::size_t& last = recent[plane.levels[cell] % recent.size()];
    visit(cell, last < cell && plane.levels[last] == plane.levels[cell] ? last : cell);
    last = cell;
  }
}

}  // namespace

Bytes pack_low_bits(const Gridded& gridded) {
  BitWriter out;
  for_each_with_twin(gridded.plane, [&](std::size_t cell, std::size_t twin) {
    const bool repeats = twin != cell && gridded.low_bits[twin] == gridded.low_bits[cell];
    out.put(repeats ? 1 : 0, twin != cell ? 1 : 0);
    if (!repeats) {
      out.put(gridded.low_bits[cell], gridded.low_bit_count);
    }
  });
  return {out.view().begin(), out.view().end()};
}

void unpack_low_bits(ByteView packed, Gridded& gridded) {
  BitReader in(packed);
  gridded.low_bits.resize(gridded.plane.size());
  for_each_with_twin(gridded.plane, [&](std::size_t cell, std::size_t twin) {
    const bool repeats = twin != cell && in.get(1) == 1;
    gridded.low_bits[cell] = repeats ? gridded.low_bits[twin] : in.get(gridded.low_bit_count);
  });
  if (!in.used_up()) {
    throw InputError("the data is corrupt: a tile's low bits do not end where its cells do");
  }
}

}  // namespace wavescale::tile_codec
