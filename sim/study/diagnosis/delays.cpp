#include <algorithm>

#include <wavescale/study/diagnosis/delays.hpp>

namespace wavescale::diagnosis {
namespace {

/// Of both paths together. Beyond, they are taken as equal.
constexpr int most_compared_links = 512;

}  // namespace

void Delays::observe(std::uint32_t place, double seconds) {
  usual_.resize(std::max<std::size_t>(usual_.size(), place + 1));
  usual_[place].seconds += seconds;
  ++usual_[place].pieces;
}

double Delays::unusual_part(const Link& link) const {
  return link.place == Link::no_place
             ? 0
             : std::max(link.seconds - usual_[link.place].seconds / usual_[link.place].pieces, 0.0);
}

void Delays::compare(const Link* waiting, const Link* late) {
  for (int links = 0; waiting != late && links < most_compared_links; ++links) {
    const bool is_late = waiting == nullptr || (late != nullptr && late->ended_s >= waiting->ended_s);
    const Link*& link = is_late ? late : waiting;
    Region& region = regions_[link->region];
    if (region.late_s == 0 && region.waiting_s == 0) {
      touched_.push_back(link->region);
    }
    (is_late ? region.late_s : region.waiting_s) += link->seconds;
    if (is_late) {
      region.unusual_s += unusual_part(*link);
      late_links_.push_back(link);
    }
    link = link->before.get();
  }
}

void Delays::trace_back(const Path& waiting, const Path& late, int late_rank, double seconds) {
  compare(waiting.get(), late.get());
  const auto excess_of = [](const Region& region) { return std::max(region.late_s - region.waiting_s, 0.0); };
  double all_excess = 0;
  for (const std::uint32_t region : touched_) {
    all_excess += excess_of(regions_[region]);
  }
  for (const Link* const link : late_links_) {
    const Region& region = regions_[link->region];
    if (const double excess = excess_of(region); excess > 0) {
      // The slow ranks are part of what is usual, and may be half of all.
      const double delayed = std::min(excess, 2 * region.unusual_s);
      const double in_turn = (excess - delayed) * link->seconds / region.late_s * seconds / all_excess;
      const double blame =
          in_turn +
          (delayed > 0 ? delayed * unusual_part(*link) / region.unusual_s * seconds / all_excess : 0);
      Cost& cost = costs_[static_cast<std::uint64_t>(link->rank) << 32U | link->region];
      cost.seconds += blame;
      cost.indirect_s += link->rank == late_rank ? 0 : blame;
      in_turn_s_ += in_turn;
    }
  }
  for (const std::uint32_t region : touched_) {
    regions_[region] = {};
  }
  touched_.clear();
  late_links_.clear();
}

}  // namespace wavescale::diagnosis
