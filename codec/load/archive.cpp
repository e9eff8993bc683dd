#include <algorithm>
#include <cmath>
#include <numeric>

#include <wavescale/base/text.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/decode.hpp>
#include <wavescale/load/overview.hpp>

namespace wavescale {
namespace {

/// A stream decodes about this many cells at a time, or one band if that is more.
constexpr std::size_t batch_cells = std::size_t{1} << 22U;

/// Zerotrees decode up to eight more bands than are asked for.
constexpr std::size_t least_zerotree_bands = 8;

Interval resolve(const std::optional<Interval>& chosen, std::size_t all, std::string_view axis) {
  const Interval interval = chosen.value_or(Interval{0, all});
  if (interval.end > all || interval.begin >= all) {
    throw InputError("{} {}:{} are out of range: the archive has 0:{}", axis, interval.begin, interval.end,
                     all);
  }
  if (interval.begin >= interval.end) {
    throw InputError("{} {}:{} are empty: A:B runs from A up to, but not including, B", axis, interval.begin,
                     interval.end);
  }
  return interval;
}

struct Window {
  Window(const Archive& archive, std::size_t region, const Selection& selection)
      : ranks(resolve(selection.ranks, archive.ranks(), "ranks")),
        steps(resolve(selection.steps, archive.steps(), "steps")) {
    archive.region(region);
    if (selection.level < 0 || selection.level > max_level) {
      throw InputError("level {} is not between 0 and {}", selection.level, max_level);
    }
    box_side <<= static_cast<unsigned>(selection.level);
  }

  Interval ranks;
  Interval steps;
  std::size_t box_side = 1;
};

}  // namespace

Archive Archive::open(const std::filesystem::path& path) {
  return Archive(std::make_shared<const PartStore>(path));
}

Archive::Archive(Bytes bytes) : Archive(std::make_shared<const PartStore>(std::move(bytes))) {}

Archive::Archive(std::shared_ptr<const PartStore> store) : store_(std::move(store)) {
  for (const RegionHeader& region : store_->header().regions) {
    regions_.push_back(
        {region.name, region.figures, std::reduce(region.part_sizes.begin(), region.part_sizes.end())});
  }
}

std::size_t Archive::ranks() const {
  return store_->header().layout.ranks;
}

std::size_t Archive::steps() const {
  return store_->header().layout.steps;
}

TileShape Archive::tile_shape() const {
  return store_->header().layout.tile;
}

const Settings& Archive::settings() const {
  return store_->header().settings;
}

std::uint64_t Archive::size_bytes() const {
  return store_->size();
}

const RegionInfo& Archive::region(std::size_t index) const {
  if (index >= regions_.size()) {
    throw InputError("there is no region {}: the archive has {}", index, regions_.size());
  }
  return regions_[index];
}

std::size_t Archive::find_region(std::string_view name) const {
  std::vector<std::string> names(regions_.size());
  std::ranges::transform(regions_, names.begin(), &RegionInfo::name);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw InputError("the archive has no region \"{}\"; {}", name, suggest(name, names));
  }
  return static_cast<std::size_t>(found - names.begin());
}

TileShape Archive::shape_of(const Selection& selection) const {
  const Window window(*this, 0, selection);
  return {divide_up(window.ranks.size(), window.box_side), divide_up(window.steps.size(), window.box_side)};
}

Matrix Archive::read(std::size_t region, const Selection& selection, unsigned threads) const {
  const TileShape shape = shape_of(selection);
  check_memory(shape.ranks, shape.steps);
  Matrix matrix(shape.ranks, shape.steps);
  read_into(region, selection, matrix.span(), threads);
  return matrix;
}

void Archive::read_into(std::size_t region, const Selection& selection, MatrixSpan<double> out,
                        unsigned threads) const {
  const Window window(*this, region, selection);
  const TileShape shape = shape_of(selection);
  if (out.ranks() != shape.ranks || out.steps() != shape.steps) {
    throw InputError("the selection has {} by {} values, and the room for it {} by {}", shape.ranks,
                     shape.steps, out.ranks(), out.steps());
  }
  if (selection.level == 0) {
    decode_window(*store_, region, window.ranks, window.steps, out, threads);
    return;
  }
  const auto place = [&](std::size_t first_row, MatrixView rows) {
    for (std::size_t row = 0; row < rows.ranks(); ++row) {
      std::ranges::copy(rows.row(row), out.row(first_row + row).begin());
    }
  };
  stream(region, selection, place, threads);
}

void Archive::stream(std::size_t region, const Selection& selection, const RowSink& sink,
                     unsigned threads) const {
  const Window window(*this, region, selection);
  const std::size_t band = tile_shape().ranks;
  const std::size_t band_cells = band * std::max(window.steps.size(), tile_shape().steps);
  const std::size_t least_bands = store_->header().regions[region].zerotrees ? least_zerotree_bands : 1;
  const std::size_t batch = band * std::max(least_bands, batch_cells / band_cells);
  check_memory(std::min(batch, window.ranks.size()), window.steps.size());
  Matrix buffer(std::min(batch, window.ranks.size()), window.steps.size());
  Overview overview(window.ranks.size(), selection.level == 0 ? 0 : window.steps.size(), window.box_side);
  for (std::size_t begin = window.ranks.begin; begin < window.ranks.end;) {
    const std::size_t end = std::min(begin - begin % band + batch, window.ranks.end);
    const auto rows = buffer.span().window({0, end - begin}, {0, buffer.steps()});
    decode_window(*store_, region, {begin, end}, window.steps, rows, threads);
    const std::size_t first_row = (begin - window.ranks.begin) / window.box_side;
    if (selection.level == 0) {
      sink(first_row, rows);
    } else if (const Matrix means = overview.add(rows); means.ranks() > 0) {
      sink(first_row, means);
    }
    begin = end;
  }
}

StepSummary Archive::step_summary(std::size_t region) const {
  const Window window(*this, region, {});
  const Header& header = store_->header();
  StepSummary summary;
  for (std::size_t column = 0; settings().step_summary && column < header.layout.columns(); ++column) {
    const StepSummary piece = store_->blaming_archive([&] {
      return decode_step_summary(store_->part(header.order().summary(region, column)),
                                 header.layout.steps_of(column).size(), window.ranks.size());
    });
    summary.insert(summary.end(), piece.begin(), piece.end());
  }
  return summary;
}

void Archive::verify(unsigned threads) const {
  check_checksums();
  for (std::size_t region = 0; region < regions_.size(); ++region) {
    const Figures& figures = regions_[region].figures;
    std::uint64_t finite = 0;
    std::uint64_t in_range = 0;
    const auto count = [&](std::size_t /*first_row*/, MatrixView rows) {
      for (std::size_t row = 0; row < rows.ranks(); ++row) {
        for (const double value : rows.row(row)) {
          finite += std::isfinite(value) ? 1 : 0;
          in_range += value >= figures.min.value && value <= figures.max.value ? 1 : 0;
        }
      }
    };
    stream(region, {}, count, threads);
    step_summary(region);
    if (finite != figures.finite_cells || in_range != finite) {
      throw InputError("{}: the data is corrupt: region \"{}\" does not decode to what its figures describe",
                       store_->name(), regions_[region].name);
    }
  }
}

void Archive::check_checksums() const {
  for (std::size_t number = 0; number < store_->parts(); ++number) {
    store_->blaming_archive([&] { store_->part(number); });
  }
}

}  // namespace wavescale
