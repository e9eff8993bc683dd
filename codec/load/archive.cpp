#include <algorithm>
#include <cmath>

#include <wavescale/base/memory.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/base/zeroed.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/decode.hpp>
#include <wavescale/load/overview.hpp>
#include <wavescale/load/segments.hpp>

namespace wavescale {
namespace {

/// A stream decodes about this many cells at a time, or one band if that is more. One thread takes so few
/// that they are still in its cache when they are used.
constexpr std::size_t batch_cells = std::size_t{1} << 22U;
constexpr std::size_t lone_batch_cells = std::size_t{1} << 18U;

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

const Header& first_header(const Segments& segments) {
  return segments.all().front().store.header();
}

void decode_window(const Segments& segments, std::size_t region, Interval ranks, Interval steps,
                   MatrixSpan<double> out, unsigned threads) {
  for (const Segment& segment : segments.touching(steps)) {
    const Interval shared = overlap(steps, segment.steps);
    const auto piece = out.window({0, ranks.size()}, counted_from(steps.begin, shared));
    if (const auto stored = segment.find(region)) {
      decode_window(segment.store, *stored, ranks, counted_from(segment.steps.begin, shared), piece, threads);
      continue;
    }
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
      std::ranges::fill(piece.row(rank), 0);
    }
  }
}

/// How many ranks a stream decodes at a time, and the height of the bands that it should end on.
std::pair<std::size_t, std::size_t> batch_of(const Segments& segments, Interval steps, unsigned threads) {
  TileShape tile{1, 1};
  for (const Segment& segment : segments.touching(steps)) {
    const TileShape own = segment.store.header().layout.tile;
    tile = {std::max(tile.ranks, own.ranks), std::max(tile.steps, own.steps)};
  }
  const std::size_t band_cells = tile.ranks * std::max(steps.size(), tile.steps);
  const bool zerotrees = first_header(segments).settings.scheme == Scheme::ezw;
  const std::size_t cells = threads == 1 && !zerotrees ? lone_batch_cells : batch_cells;
  // Fewer would read a stripe's part several times.
  const std::size_t stripe_bands = first_header(segments).layout.stripe_bands;
  const std::size_t least_bands =
      zerotrees ? least_zerotree_bands : std::clamp<std::size_t>(batch_cells / band_cells, 1, stripe_bands);
  return {tile.ranks * std::max(least_bands, cells / band_cells), tile.ranks};
}

}  // namespace

Archive Archive::open(const std::filesystem::path& path) {
  return Archive(std::make_shared<const Segments>(ArchiveSource(path)));
}

Archive::Archive(Bytes bytes) : Archive(std::make_shared<const Segments>(ArchiveSource(std::move(bytes)))) {}

int Archive::version() const {
  return first_header(*segments_).version;
}

std::size_t Archive::ranks() const {
  return first_header(*segments_).layout.ranks;
}

std::size_t Archive::steps() const {
  return segments_->all().back().steps.end;
}

TileShape Archive::tile_shape() const {
  return first_header(*segments_).layout.tile;
}

const Settings& Archive::settings() const {
  return first_header(*segments_).settings;
}

std::uint64_t Archive::size_bytes() const {
  return segments_->whole_bytes();
}

std::size_t Archive::segments() const {
  return segments_->all().size();
}

std::uint64_t Archive::unfinished_bytes() const {
  return segments_->source().size() - size_bytes();
}

std::span<const RegionInfo> Archive::regions() const {
  return segments_->regions();
}

const RegionInfo& Archive::region(std::size_t index) const {
  if (index >= regions().size()) {
    throw InputError("there is no region {}: the archive has {}", index, regions().size());
  }
  return regions()[index];
}

std::size_t Archive::find_region(std::string_view name) const {
  std::vector<std::string> names(regions().size());
  std::ranges::transform(regions(), names.begin(), &RegionInfo::name);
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
    decode_window(*segments_, region, window.ranks, window.steps, out, threads);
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
  const auto [batch, band] = batch_of(*segments_, window.steps, threads);
  check_memory(std::min(batch, window.ranks.size()), window.steps.size());
  const Zeroed buffer(std::min(batch, window.ranks.size()) * window.steps.size());
  Overview overview(window.ranks.size(), selection.level == 0 ? 0 : window.steps.size(), window.box_side);
  for (std::size_t begin = window.ranks.begin; begin < window.ranks.end;) {
    const std::size_t end = std::min(begin - begin % band + batch, window.ranks.end);
    const MatrixSpan<double> rows(buffer.values().data(), end - begin, window.steps.size());
    decode_window(*segments_, region, {begin, end}, window.steps, rows, threads);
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
  require_memory(settings().step_summary ? static_cast<double>(steps() * sizeof(StepFigures)) : 0,
                 fmt::format("a summary of {} steps", steps()));
  StepSummary summary;
  for (const Segment& segment : settings().step_summary ? segments_->all() : std::span<const Segment>()) {
    const Header& header = segment.store.header();
    const auto stored = segment.find(region);
    for (std::size_t column = 0; stored && column < header.layout.columns(); ++column) {
      const StepSummary piece = segments_->source().blaming_archive([&] {
        return decode_step_summary(segment.store.part(header.order().summary(*stored, column)),
                                   header.layout.steps_of(column).size(), window.ranks.size());
      });
      summary.insert(summary.end(), piece.begin(), piece.end());
    }
    summary.resize(segment.steps.end);
  }
  return summary;
}

void Archive::verify(unsigned threads) const {
  check_checksums();
  for (std::size_t region = 0; region < regions().size(); ++region) {
    const Figures& figures = regions()[region].figures;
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
                       segments_->source().name(), regions()[region].name);
    }
  }
}

void Archive::check_checksums() const {
  for (const Segment& segment : segments_->all()) {
    for (std::size_t number = 0; number < segment.store.parts(); ++number) {
      segments_->source().blaming_archive([&] { segment.store.part(number); });
    }
  }
}

}  // namespace wavescale
