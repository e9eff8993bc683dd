#include <wavescale/load/tile/plane.hpp>

namespace wavescale::tile_codec {

Plane transposed(const Plane& plane) {
  Plane result{{plane.steps, plane.ranks, plane.top}};
  for (std::size_t rank = 0; rank < plane.ranks; ++rank) {
    for (std::size_t step = 0; step < plane.steps; ++step) {
      result(step, rank) = plane(rank, step);
    }
  }
  return result;
}

}  // namespace wavescale::tile_codec
