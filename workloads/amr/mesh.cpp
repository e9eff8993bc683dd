#include <algorithm>
#include <bit>
#include <cmath>

#include <wavescale/base/hilbert.hpp>
#include <wavescale/workloads/amr/mesh.hpp>

namespace wavescale::amr {
namespace {

Block child_of(const Block& block, unsigned child) {
  Block result{.level = block.level + 1};
  for (unsigned axis = 0; axis < 3; ++axis) {
    result.position[axis] = 2 * block.position[axis] + static_cast<int>(child >> axis & 1U);
  }
  return result;
}

Block parent_of(const Block& block) {
  return {{block.position[0] / 2, block.position[1] / 2, block.position[2] / 2}, block.level - 1};
}

Block root_block(int index, const Box& roots) {
  return {{index % roots[0], index / roots[0] % roots[1], index / roots[0] / roots[1]}, 0};
}

}  // namespace

Mesh::Mesh(Box roots, std::span<const int> root_order, int levels, std::span<const Shell> shells)
    : roots_(roots), levels_(levels), nodes_(root_order.size()) {
  for (int root = 0; root < std::ssize(root_order); ++root) {
    for (const Shell& shell : shells) {
      refine_along(shell, root_block(root, roots));
    }
  }
  leaves_.reserve(nodes_.size());
  std::uint64_t place = 0;
  for (const int root : root_order) {
    list_leaves(root_block(root, roots), static_cast<std::uint32_t>(root), place++ << (3 * levels));
  }
}

bool Mesh::is_inside(const Block& block) const {
  const auto within = [&](std::size_t axis) {
    return block.position[axis] >= 0 && block.position[axis] >> block.level < roots_[axis];
  };
  return within(0) && within(1) && within(2);
}

Mesh::Found Mesh::descend(const Block& block) const {
  const auto [x, y, z] = block.position;
  const int up = block.level;
  Found found{static_cast<std::uint32_t>((x >> up) + roots_[0] * ((y >> up) + roots_[1] * (z >> up))), 0};
  while (found.level < block.level && nodes_[found.node].first_child != 0) {
    const int shift = block.level - ++found.level;
    const int child = (x >> shift & 1) | (y >> shift & 1) << 1 | (z >> shift & 1) << 2;
    found.node = nodes_[found.node].first_child + static_cast<std::uint32_t>(child);
  }
  return found;
}

void Mesh::split(const Block& block) {
  if (const Found found = descend(block); found.level == block.level && nodes_[found.node].first_child != 0) {
    return;
  }
  // The block and its six neighbours have to exist at this level first; three of those are its siblings.
  for (unsigned face = 0; face < 6 && block.level > 0; ++face) {
    if (const Block beside = across(block, face); is_inside(beside)) {
      split(parent_of(beside));
    }
  }
  nodes_[descend(block).node].first_child = static_cast<std::uint32_t>(nodes_.size());
  nodes_.resize(nodes_.size() + 8);
}

void Mesh::refine_along(const Shell& shell, const Block& block) {
  const double side = 1.0 / (1 << block.level);
  const auto [x, y, z] = block.position;
  if (block.level < levels_ && shell.crosses_cube({x * side, y * side, z * side}, side)) {
    split(block);
    for (unsigned child = 0; child < 8; ++child) {
      refine_along(shell, child_of(block, child));
    }
  }
}

void Mesh::list_leaves(const Block& block, std::uint32_t node, std::uint64_t key) {
  const std::uint32_t first_child = nodes_[node].first_child;
  if (first_child == 0) {
    nodes_[node].leaf = static_cast<std::uint32_t>(leaves_.size());
    leaves_.push_back({block, key});
    return;
  }
  const auto root_bits =
      static_cast<unsigned>(std::bit_width(static_cast<unsigned>(std::ranges::max(roots_)) - 1));
  std::array<unsigned, 8> children_in_order{};
  for (unsigned child = 0; child < 8; ++child) {
    std::array<std::uint32_t, 3> point{};
    std::ranges::copy(child_of(block, child).position, point.begin());
    children_in_order[hilbert_index(point, root_bits + static_cast<unsigned>(block.level) + 1) % 8] = child;
  }
  for (const unsigned child : children_in_order) {
    list_leaves(child_of(block, child), first_child + child, key);
    key += std::uint64_t{1} << (3 * (levels_ - block.level - 1));
  }
}

}  // namespace wavescale::amr
