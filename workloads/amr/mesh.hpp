#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <wavescale/workloads/amr/front.hpp>
#include <wavescale/workloads/halo.hpp>

namespace wavescale::amr {

/// A cube of the mesh, counted in cubes of its own level. Level 0 is the roots.
struct Block {
  Box position{};
  int level = 0;
};

/// A block that is not refined, and so holds cells.
struct Leaf {
  Block block;
  /// Where it starts on the space-filling curve, counted in blocks of the finest level. It outlasts a regrid.
  std::uint64_t key = 0;
};

/// An octree on each root block, refined to the finest level wherever a shell passes, and around that as far
/// as it takes for blocks that share a face to differ by at most one level.
class Mesh {
 public:
  /// `root_order` is the `hilbert_order` of `roots`.
  Mesh(Box roots, std::span<const int> root_order, int levels, std::span<const Shell> shells);

  /// In the order of the curve.
  std::span<const Leaf> leaves() const { return leaves_; }

  /// Calls `visit(leaf, quarters)` for each leaf that shares a face with the block. Two blocks of one level
  /// share four quarters; between levels, the finer face is averaged down to one quarter of the coarser.
  template <typename Visit>
  void for_each_contact(const Block& block, Visit visit) const {
    for (unsigned face = 0; face < 6; ++face) {
      const Block beside = across(block, face);
      if (!is_inside(beside)) {
        continue;
      }
      const auto [node, level] = descend(beside);
      if (nodes_[node].first_child == 0) {
        visit(nodes_[node].leaf, level == block.level ? 4 : 1);
        continue;
      }
      for (unsigned child = 0; child < 8; ++child) {
        if ((child >> (face / 2) & 1U) != face % 2) {
          visit(nodes_[nodes_[node].first_child + child].leaf, 1);
        }
      }
    }
  }

 private:
  struct Node {
    std::uint32_t first_child = 0;  // of eight in a row; 0 in a leaf
    std::uint32_t leaf = 0;
  };
  struct Found {
    std::uint32_t node;
    int level;
  };

  static Block across(Block block, unsigned face) {
    block.position[face / 2] += face % 2 == 0 ? -1 : 1;
    return block;
  }
  bool is_inside(const Block& block) const;
  /// The block's node, or the leaf that contains the block.
  Found descend(const Block& block) const;
  void split(const Block& block);
  void refine_along(const Shell& shell, const Block& block);
  void list_leaves(const Block& block, std::uint32_t node, std::uint64_t key);

  Box roots_;
  int levels_;
  std::vector<Node> nodes_;
  std::vector<Leaf> leaves_;
};

}  // namespace wavescale::amr
