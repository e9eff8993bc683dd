#include <wavescale/base/error.hpp>
#include <wavescale/load/tile/dec_tokens.hpp>
#include <wavescale/load/tile/smooth.hpp>

namespace wavescale::tile_codec {
namespace {

Plane get_numbers(ByteView bytes, PlaneShape shape) {
  ByteReader in(bytes);
  TokenReader tokens(in);
  Plane numbers{shape};
  SizeModel model(numbers);
  std::vector<std::int32_t> cells(diagonal_room(numbers));
  for (Diagonal diagonal; diagonal.size > 0; diagonal = next_diagonal(diagonal, numbers)) {
    tokens.get(std::span(cells).first(diagonal.size), model.contexts(diagonal));
    for (std::size_t cell = 0, rank = diagonal.first_rank; cell < diagonal.size; ++cell, ++rank) {
      numbers(rank, diagonal.index - rank) = cells[cell];
    }
  }
  tokens.finish();
  return numbers;
}

}  // namespace

void decode_smooth(ByteReader& in, Plane& plane) {
  const auto axes = static_cast<Axes>(in.get<std::uint8_t>());
  const auto quantum = in.get<float>();
  const auto correction_quantum = in.get<std::uint8_t>();
  const bool in_range = quantum >= 1 && quantum <= 0x1p40F;
  if (axes < Axes::ranks || axes > Axes::both || !in_range) {
    throw InputError("the data is corrupt: a tile's wavelet transform is impossible");
  }
  synthesise(get_numbers(in.get_block(), plane), axes, quantum, plane);
  if (correction_quantum > 0) {
    correct(get_numbers(in.get_block(), plane), correction_quantum, plane);
  }
}

}  // namespace wavescale::tile_codec
