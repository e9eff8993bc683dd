#include <algorithm>
#include <cstring>

#include <wavescale/base/error.hpp>
#include <wavescale/load/tile/grid.hpp>
#include <wavescale/load/tile/method.hpp>
#include <wavescale/load/tile/non_finite.hpp>
#include <wavescale/load/tile/predictive.hpp>
#include <wavescale/load/tile/quick.hpp>
#include <wavescale/load/tile/smooth.hpp>
#include <wavescale/load/tile/stepwise.hpp>
#include <wavescale/load/tile/tile_codec.hpp>

namespace wavescale {
namespace tile_codec {
namespace {

void decode_gridded(ByteReader& in, void (*decode_plane)(ByteReader&, Plane&), MatrixSpan<double> tile) {
  Gridded gridded = read_gridded(in, tile.ranks(), tile.steps());
  decode_plane(in, gridded.plane);
  for (std::size_t rank = 0; rank < tile.ranks(); ++rank) {
    values_of_rank(gridded, gridded.plane, rank, tile.row(rank));
  }
}

void decode_values(Method method, ByteReader& in, MatrixSpan<double> tile) {
  switch (method) {
    case Method::raw:
      for (std::size_t rank = 0; rank < tile.ranks(); ++rank) {
        const std::span<std::byte> row = std::as_writable_bytes(tile.row(rank));
        std::ranges::copy(in.get_raw(row.size()), row.begin());
      }
      return;
    case Method::constant: {
      const auto value = in.get<double>();
      for (std::size_t rank = 0; rank < tile.ranks(); ++rank) {
        std::ranges::fill(tile.row(rank), value);
      }
      return;
    }
    case Method::stepwise:
      decode_gridded(in, decode_stepwise, tile);
      return;
    case Method::predictive:
      decode_gridded(in, decode_predictive, tile);
      return;
    case Method::quick:
      decode_gridded(in, decode_quick, tile);
      return;
    case Method::smooth:
      decode_gridded(in, decode_smooth, tile);
      return;
  }
  throw InputError("the data is corrupt: a tile has the unknown method {}", static_cast<int>(method));
}

}  // namespace
}  // namespace tile_codec

void decode_tile(ByteView bytes, MatrixSpan<double> tile) {
  using tile_codec::non_finite_flag;
  ByteReader in(bytes);
  if (tile.size() > 0) {
    const auto first = in.get<std::uint8_t>();
    const NonFiniteCells non_finite =
        first >= non_finite_flag ? NonFiniteCells(in, tile.size()) : NonFiniteCells();
    tile_codec::decode_values(static_cast<tile_codec::Method>(first % non_finite_flag), in, tile);
    non_finite.restore(tile);
  }
  if (!in.rest().empty()) {
    throw InputError("the data is corrupt: a tile has {} bytes after its last cell", in.rest().size());
  }
}

}  // namespace wavescale
