#include <wavescale/workloads/halo.hpp>

namespace wavescale {
namespace {

constexpr int faces = 6;

/// Faces 2a and 2a + 1 are the low and the high one on axis a.
int neighbour_across(int face, int rank, const Box& grid) {
  const auto axis = static_cast<std::size_t>(face / 2);
  const int stride = (axis > 0 ? grid[0] : 1) * (axis > 1 ? grid[1] : 1);
  const int place = rank / stride % grid[axis];
  const int next = (place + (face % 2 == 0 ? grid[axis] - 1 : 1)) % grid[axis];
  return rank + (next - place) * stride;
}

}  // namespace

Box factor_into_box(int cells) {
  Box best{cells, 1, 1};
  for (int shortest = 1; shortest * shortest * shortest <= cells; ++shortest) {
    for (int middle = shortest; cells % shortest == 0 && middle * middle <= cells / shortest; ++middle) {
      const Box box{cells / shortest / middle, middle, shortest};
      if (box[0] * box[1] * box[2] == cells && box[0] + box[1] + box[2] < best[0] + best[1] + best[2]) {
        best = box;
      }
    }
  }
  return best;
}

Task<> exchange_halos(Comm& comm, Box grid, std::uint64_t bytes) {
  Request halo;
  for (int face = 0; face < faces; ++face) {
    if (const int peer = neighbour_across(face, comm.rank(), grid); peer != comm.rank()) {
      co_await comm.irecv(peer, face ^ 1, Incoming::sized(bytes), halo);
    }
  }
  for (int face = 0; face < faces; ++face) {
    if (const int peer = neighbour_across(face, comm.rank(), grid); peer != comm.rank()) {
      co_await comm.isend(peer, face, Outgoing::sized(bytes), halo);
    }
  }
  co_await comm.wait(halo);
}

}  // namespace wavescale
