#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <wavescale/base/pool.hpp>
#include <wavescale/workloads/amr/mesh.hpp>

namespace wavescale::amr {

/// So many quarter faces or blocks, to or from another rank.
struct Transfer {
  int peer = 0;
  std::uint32_t amount = 0;
};

/// A list of transfers for each rank, all in one array.
class TransferLists {
 public:
  /// Adds the next rank's list. Transfers with one peer are joined, as they share a message.
  void append(std::vector<Transfer>& transfers);

  std::span<const Transfer> of(int rank) const {
    const auto index = static_cast<std::size_t>(rank);
    return std::span(transfers_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

 private:
  PooledVector<Transfer> transfers_;
  PooledVector<std::uint32_t> starts_{0};
};

struct Share {
  std::uint32_t blocks = 0;
  /// That its blocks fill with ghost cells, from its own blocks or from other ranks'.
  std::uint32_t quarter_faces = 0;
  /// Made by splitting or merging, packed to leave or unpacked on arrival, in the regrid that began the
  /// epoch.
  std::uint32_t blocks_changed = 0;
};

/// What each rank owns and exchanges from one regrid to the next.
struct Epoch {
  PooledVector<Share> shares;
  /// In quarter faces, the same both ways.
  TransferLists neighbours;
  // In blocks, at the regrid that began the epoch.
  TransferLists departures;
  TransferLists arrivals;
};

/// Gives each rank a stretch of the space-filling curve, and follows the blocks from one mesh to the next.
class Partition {
 public:
  /// Starts with as many roots for each rank.
  Partition(int ranks, std::size_t roots, int levels);

  /// Without `rebalance` a block goes to the rank on whose stretch it starts; with it, all ranks get as many
  /// blocks.
  Epoch adopt(const Mesh& mesh, bool rebalance);

 private:
  struct Owned {
    std::uint64_t key;
    int level;
    int owner;
  };

  std::vector<Owned> assign(std::span<const Leaf> leaves) const;
  void plan_migration(std::span<const Owned> now, Epoch& epoch) const;

  /// The key at which each rank's stretch starts.
  std::vector<std::uint64_t> cuts_;
  std::vector<Owned> before_;
};

}  // namespace wavescale::amr
