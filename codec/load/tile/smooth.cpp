#include <algorithm>
#include <bit>
#include <cmath>

#include <wavescale/load/tile/smooth.hpp>
#include <wavescale/load/tile/tokens.hpp>
#include <wavescale/load/tile/wavelet.hpp>

namespace wavescale::tile_codec {

void synthesise(const Plane& coefficients, Axes axes, float quantum, Plane& plane) {
  Scratch<float> values(plane.size());
  std::ranges::transform(coefficients.levels, values.begin(),
                         [&](std::int32_t coefficient) { return static_cast<float>(coefficient) * quantum; });
  const MatrixSpan<float> matrix(values.data(), plane.ranks, plane.steps);
  if (axes != Axes::ranks) {
    inverse_wavelet(matrix, Axis::steps);
  }
  if (axes != Axes::steps) {
    inverse_wavelet(matrix, Axis::ranks);
  }
  std::ranges::transform(values, plane.levels.begin(), [top = plane.top](float value) {
    return std::min(static_cast<std::int32_t>(std::min(std::max(value + 0.5F, 0.0F), 0x1p30F)), top);
  });
}

void correct(const Plane& corrections, std::int32_t quantum, Plane& plane) {
  std::ranges::transform(plane.levels, corrections.levels, plane.levels.begin(),
                         [&](std::int64_t level, std::int64_t correction) {
                           return static_cast<std::int32_t>(
                               std::clamp<std::int64_t>(level + correction * quantum, 0, plane.top));
                         });
}

SizeModel::SizeModel(const Plane& numbers) : numbers_(numbers), contexts_(diagonal_room(numbers)) {}

const std::int32_t* SizeModel::contexts(const Diagonal& diagonal) {
  const auto size = [&](std::size_t rank, std::size_t step) {
    return std::abs(static_cast<float>(numbers_(rank, step)));
  };
  for (std::size_t cell = 0; cell < diagonal.size; ++cell) {
    const std::size_t rank = diagonal.first_rank + cell;
    const std::size_t step = diagonal.index - rank;
    const float west = step > 0 ? size(rank, step - 1) : 0;
    const float north = rank > 0 ? size(rank - 1, step) : 0;
    const float north_west = rank > 0 && step > 0 ? size(rank - 1, step - 1) : 0;
    const float coarser =
        (step > 0 ? size(rank, step / 2) : north) + (rank > 0 ? size(rank / 2, step) : west);
    const float expected = 0.2F * (west + north) + 0.05F * north_west + 0.08F * coarser;
    contexts_[cell] = context_for(expected);
  }
  return contexts_.data();
}

}  // namespace wavescale::tile_codec
