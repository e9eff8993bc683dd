#include <algorithm>
#include <map>
#include <numeric>

#include <wavescale/load/segment_format.hpp>
#include <wavescale/load/segments.hpp>
#include <wavescale/load/tally.hpp>

namespace wavescale {
namespace {

Figures of_zeros(std::size_t ranks, Interval steps) {
  const Cell first{0, 0, steps.begin};
  return {.finite_cells = ranks * steps.size(), .finite_ranks = ranks, .min = first, .max = first};
}

Figures from_step(Figures figures, std::size_t first_step) {
  if (figures.finite_cells > 0) {
    figures.min.step += first_step;
    figures.max.step += first_step;
  }
  return figures;
}

bool continues(const Header& first, const Header& later) {
  const auto essentials = [](const Header& header) {
    const Settings& settings = header.settings;
    return std::tuple(header.layout.ranks, settings.bound.kind, settings.bound.value, settings.scheme,
                      settings.passes, settings.step_summary);
  };
  return essentials(first) == essentials(later);
}

}  // namespace

std::optional<std::size_t> Segment::find(std::size_t region) const {
  const auto found = std::ranges::find(regions, region);
  return found == regions.end() ? std::nullopt : std::optional<std::size_t>(found - regions.begin());
}

Segments::Segments(ArchiveSource source) : source_(std::move(source)), whole_bytes_(source_.size()) {
  source_.blaming_archive([&] {
    if (const auto whole =
            decode_lead_in(source_.read(0, std::min<std::uint64_t>(whole_bytes_, lead_in_bytes)))) {
      whole_bytes_ = *whole;
      read_appended();
    } else {
      read_single();
    }
  });
}

std::span<const Segment> Segments::touching(Interval steps) const {
  return {std::ranges::partition_point(segments_,
                                       [&](const Segment& one) { return one.steps.end <= steps.begin; }),
          std::ranges::partition_point(segments_,
                                       [&](const Segment& one) { return one.steps.begin < steps.end; })};
}

void Segments::read_single() {
  add(PartStore(source_, 0, whole_bytes_));
  if (const std::uint64_t end = segments_.back().store.end(); end < whole_bytes_) {
    throw InputError("it is damaged: {} bytes follow its last part", whole_bytes_ - end);
  }
}

void Segments::read_appended() {
  // The writer may have gone on since the size was taken, but it writes the lead-in last.
  if (const std::uint64_t size = source_.size(); size < whole_bytes_) {
    throw InputError("it is cut short: it has {} of its {} bytes", size, whole_bytes_);
  }
  if (whole_bytes_ <= lead_in_bytes) {
    throw InputError("it holds no steps: its writer has not finished its first flush");
  }
  std::vector<RankTotals> totals;
  for (std::uint64_t next = lead_in_bytes; next < whole_bytes_;) {
    add(PartStore(source_, next, whole_bytes_));
    const PartStore& store = segments_.back().store;
    next = store.end() + trailer_bytes(regions_.size());
    if (next > whole_bytes_) {
      throw InputError("it is damaged: its last segment runs past its end");
    }
    totals = decode_trailer(source_.read(store.end(), next - store.end()), segments_.size() - 1,
                            store.header().layout.ranks);
  }
  for (std::size_t region = 0; region < regions_.size(); ++region) {
    Figures& figures = regions_[region].figures;
    figures.finite_ranks = totals[region].finite_ranks;
    figures.busiest_rank = totals[region].busiest_rank;
    figures.largest_rank_total = totals[region].largest;
  }
}

void Segments::add(PartStore store) {
  const std::size_t first_step = segments_.empty() ? 0 : segments_.back().steps.end;
  const Interval steps{first_step, first_step + store.header().layout.steps};
  Segment& segment = segments_.emplace_back(Segment{std::move(store), steps});
  const Header& header = segment.store.header();
  if (!continues(segments_.front().store.header(), header)) {
    throw InputError("it is damaged: segment {} has other ranks or settings than the first",
                     segments_.size() - 1);
  }
  check_shape(header.layout.ranks, steps.end);

  std::map<std::string, std::size_t> absent;
  for (const RegionInfo& region : regions_) {
    absent.emplace(region.name, absent.size());
  }
  for (const RegionHeader& stored : header.regions) {
    const auto known = absent.extract(stored.name);
    segment.regions.push_back(known ? known.mapped() : regions_.size());
    if (!known) {
      regions_.push_back(
          {stored.name, first_step > 0 ? of_zeros(header.layout.ranks, {0, first_step}) : Figures()});
    }
    RegionInfo& region = regions_[segment.regions.back()];
    merge(region.figures, from_step(stored.figures, first_step));
    region.compressed_bytes += std::reduce(stored.part_sizes.begin(), stored.part_sizes.end());
  }
  for (const auto& [name, index] : absent) {
    merge(regions_[index].figures, of_zeros(header.layout.ranks, steps));
  }
  if (regions_.size() > max_archive_regions) {
    throw InputError("it has more regions than the limit of {}", max_archive_regions);
  }
}

}  // namespace wavescale
