// Who codes what. A lane is one column of one region, through all bands. In each band the lanes are dealt out
// evenly over the band's ranks, and the rank that gets a lane is the owner of its tile there.
#pragma once

#include <cstddef>

#include <wavescale/load/layout.hpp>

namespace wavescale {

class Lanes {
 public:
  Lanes(const Layout& layout, std::size_t regions)
      : layout_(&layout), columns_(layout.columns()), count_(regions * columns_) {}

  std::size_t count() const { return count_; }
  std::size_t region_of(std::size_t lane) const { return lane / columns_; }
  std::size_t column_of(std::size_t lane) const { return lane % columns_; }
  Interval of_region(std::size_t region) const { return {region * columns_, (region + 1) * columns_}; }

  std::size_t band_of(int rank) const { return static_cast<std::size_t>(rank) / layout_->tile.ranks; }

  int owner(std::size_t lane, std::size_t band) const {
    const Interval ranks = layout_->ranks_of(band);
    return static_cast<int>(ranks.begin + lane * ranks.size() / count_);
  }

  /// For most ranks, none.
  Interval owned_by(int rank) const {
    const Interval ranks = layout_->ranks_of(band_of(rank));
    const std::size_t member = static_cast<std::size_t>(rank) - ranks.begin;
    return {divide_up(member * count_, ranks.size()), divide_up((member + 1) * count_, ranks.size())};
  }

 private:
  const Layout* layout_;
  std::size_t columns_;
  std::size_t count_;
};

}  // namespace wavescale
