#include <algorithm>

#include <wavescale/workloads/amr/epoch.hpp>

namespace wavescale::amr {
namespace {

struct Move {
  int from;
  int to;
  std::uint32_t blocks;
};

TransferLists list_by(std::vector<Move>& moves, int Move::* rank_of, int Move::* peer_of, std::size_t ranks) {
  std::ranges::stable_sort(moves, {}, rank_of);
  TransferLists lists;
  std::vector<Transfer> transfers;
  auto move = moves.cbegin();
  for (int rank = 0; std::cmp_less(rank, ranks); ++rank) {
    for (transfers.clear(); move != moves.cend() && (*move).*rank_of == rank; ++move) {
      transfers.push_back({(*move).*peer_of, move->blocks});
    }
    lists.append(transfers);
  }
  return lists;
}

}  // namespace

void TransferLists::append(std::vector<Transfer>& transfers) {
  std::ranges::sort(transfers, {}, &Transfer::peer);
  for (const Transfer& transfer : transfers) {
    if (transfers_.size() > starts_.back() && transfers_.back().peer == transfer.peer) {
      transfers_.back().amount += transfer.amount;
    } else {
      transfers_.push_back(transfer);
    }
  }
  starts_.push_back(static_cast<std::uint32_t>(transfers_.size()));
}

Partition::Partition(int ranks, std::size_t roots, int levels) : cuts_(static_cast<std::size_t>(ranks)) {
  for (std::size_t rank = 0; rank < cuts_.size(); ++rank) {
    cuts_[rank] = (rank * roots / cuts_.size()) << (3 * levels);
  }
}

std::vector<Partition::Owned> Partition::assign(std::span<const Leaf> leaves) const {
  std::vector<Owned> owned;
  owned.reserve(leaves.size());
  std::size_t owner = 0;
  for (const Leaf& leaf : leaves) {
    while (owner + 1 < cuts_.size() && cuts_[owner + 1] <= leaf.key) {
      ++owner;
    }
    owned.push_back({leaf.key, leaf.block.level, static_cast<int>(owner)});
  }
  return owned;
}

/// Walks the old and the new leaves along the curve together. Blocks split before they move and merge after,
/// so the finer of two that overlap is the one that travels.
void Partition::plan_migration(std::span<const Owned> now, Epoch& epoch) const {
  const auto end_of = [](std::span<const Owned> leaves, std::size_t index) {
    return index + 1 < leaves.size() ? leaves[index + 1].key : UINT64_MAX;
  };
  const auto count_change = [&](int rank) { ++epoch.shares[static_cast<std::size_t>(rank)].blocks_changed; };
  std::vector<Move> moves;
  for (std::size_t old_index = 0, new_index = 0; old_index < before_.size();) {
    const Owned& old_leaf = before_[old_index];
    const Owned& new_leaf = now[new_index];
    if (old_leaf.level != new_leaf.level) {
      count_change(old_leaf.level < new_leaf.level ? old_leaf.owner : new_leaf.owner);
    }
    if (old_leaf.owner != new_leaf.owner) {
      count_change(old_leaf.owner);
      count_change(new_leaf.owner);
      moves.push_back({old_leaf.owner, new_leaf.owner, 1});
    }
    const std::uint64_t old_end = end_of(before_, old_index);
    const std::uint64_t new_end = end_of(now, new_index);
    old_index += old_end <= new_end ? 1 : 0;
    new_index += new_end <= old_end ? 1 : 0;
  }
  epoch.departures = list_by(moves, &Move::from, &Move::to, cuts_.size());
  epoch.arrivals = list_by(moves, &Move::to, &Move::from, cuts_.size());
}

Epoch Partition::adopt(const Mesh& mesh, bool rebalance) {
  const std::span<const Leaf> leaves = mesh.leaves();
  for (std::size_t rank = 0; rebalance && rank < cuts_.size(); ++rank) {
    cuts_[rank] = leaves[rank * leaves.size() / cuts_.size()].key;
  }
  std::vector<Owned> now = assign(leaves);
  Epoch epoch{.shares = PooledVector<Share>(cuts_.size())};
  std::vector<Transfer> contacts;
  std::size_t leaf = 0;
  for (int rank = 0; std::cmp_less(rank, cuts_.size()); ++rank) {
    Share& share = epoch.shares[static_cast<std::size_t>(rank)];
    for (contacts.clear(); leaf < now.size() && now[leaf].owner == rank; ++leaf) {
      ++share.blocks;
      mesh.for_each_contact(leaves[leaf].block, [&](std::uint32_t other, std::uint32_t quarters) {
        share.quarter_faces += quarters;
        if (now[other].owner != rank) {
          contacts.push_back({now[other].owner, quarters});
        }
      });
    }
    epoch.neighbours.append(contacts);
  }
  plan_migration(now, epoch);
  before_ = std::move(now);
  return epoch;
}

}  // namespace wavescale::amr
