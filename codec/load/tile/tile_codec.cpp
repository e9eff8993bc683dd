#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include <wavescale/base/error.hpp>
#include <wavescale/load/tile/non_finite.hpp>
#include <wavescale/load/tile/tile_codec.hpp>

namespace wavescale {
namespace {

enum class Method : std::uint8_t { raw, grid };

struct Grid {
  double low = 0;
  double high = 0;
  double step = 0;

  double value(std::uint64_t index) const { return std::min(low + static_cast<double>(index) * step, high); }
};

double allowed_error(const TileGoal& goal, double value) {
  if (goal.kind == TileGoal::Kind::lossless) {
    return 0;
  }
  return goal.kind == TileGoal::Kind::relative ? goal.tolerance * std::abs(value) : goal.tolerance;
}

std::optional<Bytes> encode_on_grid(MatrixView tile, const TileGoal& goal) {
  const NonFiniteCells cells(tile);
  const Matrix finite = cells.filled(tile);
  const auto [low, high] = std::ranges::minmax(finite.values());
  const double error = allowed_error(goal, low);
  const Grid grid{low, high, error > 0 ? 1.999 * error : 1};
  if (!((high - low) / grid.step < 0x1p50)) {
    return std::nullopt;
  }
  ByteWriter out;
  out.put(static_cast<std::uint8_t>(Method::grid));
  cells.write(out);
  out.put(grid.low);
  out.put(grid.high);
  out.put(grid.step);
  std::int64_t previous = 0;
  for (const double value : finite.values()) {
    const std::int64_t index = std::llround((value - low) / grid.step);
    const double decoded = grid.value(static_cast<std::uint64_t>(index));
    const bool same = std::bit_cast<std::uint64_t>(decoded) == std::bit_cast<std::uint64_t>(value);
    if (!same && !(std::abs(decoded - value) < allowed_error(goal, value))) {
      return std::nullopt;
    }
    out.put_varint(zigzag(index - previous));
    previous = index;
  }
  return out.take();
}

}  // namespace

Demand& Demand::operator+=(const Demand& more) {
  std::ranges::transform(counts, more.counts, counts.begin(), std::plus{});
  return *this;
}

TileShape choose_tile_shape(std::size_t ranks, std::size_t steps, std::size_t rows_per_process,
                            Preset /*preset*/) {
  const std::size_t height =
      std::max<std::size_t>(1, std::min(ranks, rows_per_process > 0 ? rows_per_process : 512));
  return {height, std::min(steps, std::max<std::size_t>(64, (1U << 18U) / height))};
}

Demand survey_tile(MatrixView /*tile*/, const TileGoal& /*goal*/, Work& /*work*/) {
  return {};
}

Bytes encode_tile(MatrixView tile, const TileGoal& goal, const Demand& /*own*/, const Demand& /*total*/,
                  Work& work) {
  work.samples_scanned += 3 * tile.size();
  work.symbols_coded += tile.size();
  if (auto bytes = encode_on_grid(tile, goal); bytes && bytes->size() <= tile.size() * sizeof(double)) {
    return *bytes;
  }
  ByteWriter out;
  out.put(static_cast<std::uint8_t>(Method::raw));
  for (std::size_t rank = 0; rank < tile.ranks(); ++rank) {
    out.put_raw(std::as_bytes(tile.row(rank)));
  }
  return out.take();
}

void decode_tile(ByteView bytes, MatrixSpan<double> tile) {
  ByteReader in(bytes);
  const auto method = static_cast<Method>(in.get<std::uint8_t>());
  if (method == Method::raw) {
    for (std::size_t rank = 0; rank < tile.ranks(); ++rank) {
      std::ranges::generate(tile.row(rank), [&] { return in.get<double>(); });
    }
    return;
  }
  if (method != Method::grid) {
    throw InputError("the data is corrupt: a tile has an unknown method");
  }
  const NonFiniteCells cells(in, tile.size());
  const Grid grid{in.get<double>(), in.get<double>(), in.get<double>()};
  std::uint64_t index = 0;
  for (std::size_t rank = 0; rank < tile.ranks(); ++rank) {
    for (double& value : tile.row(rank)) {
      index += static_cast<std::uint64_t>(unzigzag(in.get_varint()));
      value = grid.value(index);
    }
  }
  cells.restore(tile);
}

}  // namespace wavescale
