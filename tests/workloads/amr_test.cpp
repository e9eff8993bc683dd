#include <map>
#include <numeric>

#include <catch2/catch.hpp>

#include <wavescale/base/hilbert.hpp>
#include <wavescale/workloads/amr/epoch.hpp>

using namespace wavescale;
using namespace wavescale::amr;

namespace {

constexpr int levels = 3;

Mesh mesh_around(const Shell& shell, Box roots) {
  return {roots, hilbert_order(roots), levels, {&shell, 1}};
}

/// From the geometry alone: the axes on which two blocks touch end to end, or -1 if they lie apart.
int touching_axes(const Block& one, const Block& other) {
  int touching = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto edge = [&](const Block& block, int end) {
      return (block.position[axis] + end) << (levels - block.level);
    };
    const int overlap = std::min(edge(one, 1), edge(other, 1)) - std::max(edge(one, 0), edge(other, 0));
    if (overlap < 0) {
      return -1;
    }
    touching += overlap == 0 ? 1 : 0;
  }
  return touching;
}

using Traffic = std::map<std::pair<int, int>, std::uint32_t>;

Traffic traffic_of(const TransferLists& lists, int ranks, bool reversed) {
  Traffic traffic;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const auto [peer, amount] : lists.of(rank)) {
      traffic[reversed ? std::pair(peer, rank) : std::pair(rank, peer)] = amount;
    }
  }
  return traffic;
}

}  // namespace

TEST_CASE("the mesh fills the domain, is finest on the front, and finds the contacts that geometry gives") {
  const Shell shell{{1.2, 0.9, 0.4}, 0.55};
  const Mesh mesh = mesh_around(shell, {3, 2, 2});
  double volume = 0;
  int wrong = 0;
  for (const Leaf& leaf : mesh.leaves()) {
    const double side = 1.0 / (1 << leaf.block.level);
    const auto [x, y, z] = leaf.block.position;
    volume += side * side * side;
    wrong += shell.crosses_cube({x * side, y * side, z * side}, side) && leaf.block.level < levels ? 1 : 0;

    std::map<std::uint32_t, int> expected;
    for (std::uint32_t index = 0; index < mesh.leaves().size(); ++index) {
      const Block& other = mesh.leaves()[index].block;
      if (touching_axes(leaf.block, other) == 1) {
        expected[index] = other.level == leaf.block.level ? 4 : 1;
        wrong += std::abs(other.level - leaf.block.level) > 1 ? 1 : 0;
      }
    }
    std::map<std::uint32_t, int> found;
    mesh.for_each_contact(leaf.block, [&](std::uint32_t index, int quarters) { found[index] += quarters; });
    wrong += found == expected ? 0 : 1;
  }
  CHECK(mesh.leaves().size() > 500);
  CHECK(volume == 12);
  CHECK(wrong == 0);
}

TEST_CASE("each block shares a face with the next on the curve") {
  const Mesh mesh = mesh_around({{1.5, 2.1, 2.6}, 0.8}, {4, 4, 4});
  const auto apart = [](const Leaf& leaf, const Leaf& next) {
    return touching_axes(leaf.block, next.block) != 1 || leaf.key >= next.key;
  };
  CHECK(std::ranges::adjacent_find(mesh.leaves(), apart) == mesh.leaves().end());
}

TEST_CASE("ranks agree on what they exchange, and rebalancing evens out the blocks") {
  const int ranks = GENERATE(7, 24);
  const bool rebalance = GENERATE(false, true);
  Partition partition(ranks, 24, levels);
  for (const double x : {0.5, 1.1, 2.9}) {
    const Mesh mesh = mesh_around({{x, 1, 1}, 0.6}, {4, 3, 2});
    const Epoch epoch = partition.adopt(mesh, rebalance);
    const auto [least, most] = std::ranges::minmax(epoch.shares, {}, &Share::blocks);
    const auto add = [](std::size_t sum, const Share& share) { return sum + share.blocks; };
    CHECK(std::accumulate(epoch.shares.begin(), epoch.shares.end(), std::size_t{0}, add) ==
          mesh.leaves().size());
    CHECK((most.blocks - least.blocks <= 1) == rebalance);
    CHECK(traffic_of(epoch.neighbours, ranks, false) == traffic_of(epoch.neighbours, ranks, true));
    CHECK(traffic_of(epoch.departures, ranks, false) == traffic_of(epoch.arrivals, ranks, true));
    CHECK(traffic_of(epoch.departures, ranks, false).empty() == (!rebalance || x == 0.5));
  }
}

TEST_CASE("rebalancing a mesh that has not changed moves just the surplus") {
  const Mesh mesh = mesh_around({{0.3, 0.3, 0.3}, 0.2}, {2, 1, 1});
  Partition partition(2, 2, levels);
  const Epoch before = partition.adopt(mesh, false);
  const Epoch after = partition.adopt(mesh, true);
  CHECK(traffic_of(after.departures, 2, false) ==
        Traffic{{{0, 1}, before.shares[0].blocks - after.shares[0].blocks}});
}

TEST_CASE("a front bounces off the walls") {
  const Front front{.centre = {0.9, 0.1, 0.5}, .velocity = {0.1, -0.1, 0}, .radius = 0.25};
  const Shell shell = front.at(4, {10, 20, 8});
  CHECK(shell.centre[0] == Approx(7));
  CHECK(shell.centre[1] == Approx(6));
  CHECK(shell.radius == 2);
}
