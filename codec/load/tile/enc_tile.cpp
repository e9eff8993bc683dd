// Chooses how to code a tile: tries the few candidates that its data suggests, and keeps the smallest one
// that meets the goal.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

#include <wavescale/load/tile/enc_budget.hpp>
#include <wavescale/load/tile/enc_grid.hpp>
#include <wavescale/load/tile/enc_kernels.hpp>
#include <wavescale/load/tile/enc_steering.hpp>
#include <wavescale/load/tile/method.hpp>
#include <wavescale/load/tile/non_finite.hpp>
#include <wavescale/load/tile/predictive.hpp>
#include <wavescale/load/tile/quick.hpp>
#include <wavescale/load/tile/smooth.hpp>
#include <wavescale/load/tile/stepwise.hpp>
#include <wavescale/load/tile/tile_codec.hpp>

namespace wavescale {
namespace tile_codec {
namespace {

using Kind = TileGoal::Kind;

/// The share of cells that equal the one before them, on a sample of the ranks.
double share_unchanged(MatrixView tile) {
  std::size_t unchanged = 0;
  std::size_t seen = 0;
  for (std::size_t rank = 0; rank < tile.ranks(); rank += tile.ranks() / 16 | 1U) {
    for (std::size_t step = 1; step < tile.steps(); ++step) {
      unchanged += tile(rank, step) == tile(rank, step - 1) ? 1 : 0;
    }
    seen += tile.steps() - 1;
  }
  return static_cast<double>(unchanged) / static_cast<double>(std::max<std::size_t>(seen, 1));
}

/// What one rank's decoded values add to the measure that `allowed` limits: the squared errors in squared
/// tolerances, or else the number of cells that miss the goal. Cells that are not finite add nothing.
double rank_excess(const TileGoal& goal, std::span<const double> values, std::span<const double> decoded) {
  if (goal.kind == Kind::rmse) {
    return squared_error(values, decoded, goal.tolerance);
  }
  std::size_t missed = 0;
  for (std::size_t step = 0; step < values.size(); ++step) {
    const double value = values[step];
    if (goal.kind == Kind::lossless) {
      const bool same = std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(decoded[step]);
      missed += same || !std::isfinite(value) ? 0 : 1;
    } else {
      const double bound = goal.kind == Kind::relative ? goal.tolerance * std::abs(value) : goal.tolerance;
      missed += std::abs(decoded[step] - value) > bound && std::isfinite(value) ? 1 : 0;
    }
  }
  return static_cast<double>(missed);
}

/// The unit of an even grid on which a few ranks of the tile have an RMSE just under `error`.
double rehearse_rounding(MatrixView tile, Range range, double error, Work& work) {
  const std::size_t stride = std::min(tile.size() / 8192, tile.ranks() / 8) | 1U;
  const MatrixView few(&tile(stride / 2, 0), tile.ranks() / stride, tile.steps(), stride * tile.stride());
  std::vector<double> decoded(few.steps());
  QuantumSearch search(std::sqrt(11.8) * error, 0.03);
  for (int tries = 0; tries < 6; ++tries) {
    const Gridded gridded = place_on_grid(few, range, EvenGrid{range, std::max(search.next(), error)});
    double sum = 0;
    for (std::size_t rank = 0; rank < few.ranks(); ++rank) {
      values_of_rank(gridded, gridded.plane, rank, decoded);
      sum += squared_error(few.row(rank), decoded, error / range.gain());
    }
    work.samples_scanned += 3 * few.size();
    search.learn(sum / static_cast<double>(few.size()));
    if (search.settled()) {
      break;
    }
  }
  return search.next();
}

class TileEncoder {
 public:
  TileEncoder(MatrixView tile, const TileGoal& goal, double allowed, Work& work)
      : tile_(tile), finite_(tile), goal_(goal), allowed_(allowed), work_(work) {
    std::optional<Range> range = finite_range(tile);
    work_.samples_scanned += tile.size();
    if (!range) {
      non_finite_ = NonFiniteCells(tile);
      filled_ = non_finite_.filled(tile);
      finite_ = filled_;
      range = finite_range(finite_);
      work_.samples_scanned += 4 * tile.size();
    }
    range_ = *range;
  }

  Bytes encode() && {
    if (!try_constant()) {
      const double unchanged = share_unchanged(finite_);
      stepwise_ = unchanged >= (goal_.preset == Preset::fast ? 0.75 : 0.5);
      const bool exact_first = goal_.kind == Kind::lossless || stepwise_ || exact_is_coarse();
      if (exact_first) {
        try_exact();
      }
      if (goal_.kind == Kind::rmse) {
        try_rmse();
      } else if (goal_.kind != Kind::lossless) {
        try_pointwise();
      }
      if (best_.empty() && !exact_first) {
        try_exact();
      }
    }
    return best_.empty() || best_.size() > tile_.size() * sizeof(double) ? raw() : std::move(best_);
  }

 private:
  Bytes raw() const {
    ByteWriter out;
    out.put(static_cast<std::uint8_t>(Method::raw));
    for (std::size_t rank = 0; rank < tile_.ranks(); ++rank) {
      out.put_raw(std::as_bytes(tile_.row(rank)));
    }
    return out.take();
  }

  ByteWriter start(Method method) const {
    ByteWriter out;
    const bool listed = non_finite_.count() > 0;
    out.put(static_cast<std::uint8_t>(static_cast<std::uint8_t>(method) + (listed ? non_finite_flag : 0)));
    if (listed) {
      non_finite_.write(out);
    }
    return out;
  }

  /// decode(rank, values) gives what the decoder will.
  template <typename Decode>
  double excess(Decode decode) const {
    std::vector<double> decoded(tile_.steps());
    double sum = 0;
    for (std::size_t rank = 0; rank < tile_.ranks(); ++rank) {
      decode(rank, std::span(decoded));
      sum += rank_excess(goal_, tile_.row(rank), decoded);
    }
    work_.samples_scanned += 2 * tile_.size();
    return sum;
  }

  double excess(const Gridded& gridded, const Plane& plane) const {
    return excess(
        [&](std::size_t rank, std::span<double> values) { values_of_rank(gridded, plane, rank, values); });
  }

  /// Returns the excess.
  double offer(ByteWriter& out, double excess) {
    if (excess <= allowed_ && (best_.empty() || out.size() < best_.size())) {
      best_ = out.take();
    }
    return excess;
  }

  Gridded place(Grid grid) const {
    work_.samples_scanned += tile_.size();
    return place_on_grid(finite_, range_, std::move(grid));
  }

  double offer_predictive(const Gridded& gridded, Allowance allowance) {
    ByteWriter out = start(Method::predictive);
    write_gridded(gridded, out);
    return offer(out, excess(gridded, encode_predictive(gridded.plane, allowance, goal_.preset, out, work_)));
  }

  /// Wavelets can win only where prediction leaves few bits a cell.
  void offer_smooth(const Gridded& gridded, Allowance allowance) {
    const double bits = 8 * static_cast<double>(best_.size()) / static_cast<double>(tile_.size());
    if (bits > (goal_.preset == Preset::best ? 8 : 2.5)) {
      return;
    }
    ByteWriter out = start(Method::smooth);
    write_gridded(gridded, out);
    if (const auto decoded =
            encode_smooth(gridded.plane, allowance, goal_.preset, best_.size(), out, work_)) {
      offer(out, excess(gridded, *decoded));
    }
  }

  /// Codes the levels as they are, by the methods that suit the tile.
  void offer_exactly(const Gridded& gridded, double excess, bool also_predictive) {
    const auto offer_by = [&](Method method, auto encode) {
      ByteWriter out = start(method);
      write_gridded(gridded, out);
      encode(out);
      offer(out, excess);
    };
    if (stepwise_) {
      offer_by(Method::stepwise, [&](ByteWriter& out) { encode_stepwise(gridded.plane, out, work_); });
    } else if (fast()) {
      offer_by(Method::quick, [&](ByteWriter& out) { encode_quick(gridded.plane, out, work_); });
    }
    if (also_predictive && !fast()) {
      offer_by(Method::predictive,
               [&](ByteWriter& out) { encode_predictive(gridded.plane, {}, goal_.preset, out, work_); });
    }
  }

  bool fast() const { return goal_.preset == Preset::fast; }

  /// The error that a cell may have on average, around `value`.
  double typical_error(double value) const {
    if (goal_.kind == Kind::rmse) {
      return goal_.tolerance * std::sqrt(allowed_ / static_cast<double>(finite_count()));
    }
    return goal_.kind == Kind::relative ? goal_.tolerance * std::abs(value) : goal_.tolerance;
  }

  std::size_t finite_count() const { return std::max<std::size_t>(tile_.size() - non_finite_.count(), 1); }

  bool try_constant() {
    const double middle =
        range_.low == range_.high ? finite_(0, 0) : range_.clamp(range_.low / 2 + range_.high / 2);
    if (range_.high - middle > 2 * typical_error(middle)) {
      return false;
    }
    ByteWriter out = start(Method::constant);
    out.put(middle);
    offer(out, excess([&](std::size_t, std::span<double> values) { std::ranges::fill(values, middle); }));
    return !best_.empty();
  }

  bool exact_is_coarse() const {
    const double value = finite_(tile_.ranks() / 2, tile_.steps() / 2);
    return exact_spacing(finite_, value) >= typical_error(value);
  }

  void try_exact() {
    work_.samples_scanned += 8 * tile_.size();
    const Gridded gridded = place(exact_grid(finite_, range_));
    offer_exactly(gridded, excess(gridded, gridded.plane), true);
  }

  void try_pointwise() {
    const auto grid_for = goal_.kind == Kind::absolute ? absolute_grid : relative_grid;
    if (const auto grid =
            stepwise_ || fast() ? grid_for(finite_, range_, goal_.tolerance, false) : std::nullopt) {
      const Gridded gridded = place(grid->grid);
      offer_exactly(gridded, excess(gridded, gridded.plane), false);
    }
    if (const auto grid = !fast() ? grid_for(finite_, range_, goal_.tolerance, true) : std::nullopt) {
      const Gridded gridded = place(grid->grid);
      offer_predictive(gridded, {grid->quantum});
      if (grid->quantum > 1) {
        offer_smooth(gridded, {grid->quantum});
      }
    }
  }

  void try_rmse() {
    const double gain = range_.gain();
    const double span = range_.high * gain - range_.low * gain;
    const double error = std::min(typical_error(0) * gain, span);
    if (!(error > range_.magnitude() * gain * 0x1p-51)) {
      return;
    }
    // Levels far finer than the error leave nearly all of it to the quantum.
    const double unit = std::max(error / 512, span * 0x1.01p-30);
    const bool has_room = unit < error / 64;
    if (stepwise_ || fast() || !has_room) {
      try_plain_rounding(error, !has_room);
    }
    if (!fast() && has_room) {
      const Gridded gridded = place(EvenGrid{range_, unit});
      const double levels = error / unit - 0.5;
      double budget = levels * levels * static_cast<double>(tile_.size());
      // Only stand-ins for non-finite cells, or rounding near the last bit, can make the first try miss.
      for (int tries = 0; tries < 4; ++tries) {
        const double found = offer_predictive(gridded, {.budget = budget});
        if (found <= allowed_) {
          break;
        }
        budget *= 0.99 * allowed_ / found;
      }
      offer_smooth(gridded, {.budget = budget});
    }
  }

  /// On an even grid so coarse that rounding to it lands just under the budget.
  void try_plain_rounding(double error, bool also_predictive) {
    QuantumSearch search(rehearse_rounding(finite_, range_, error, work_), 0.04);
    std::optional<Gridded> found;
    double found_excess = 0;
    for (int tries = 0; tries < (found ? 4 : 16) && !search.settled(); ++tries) {
      Gridded gridded = place(EvenGrid{range_, std::max(search.next(), error)});
      const double sum = excess(gridded, gridded.plane);
      search.learn(sum / allowed_);
      if (sum <= allowed_) {
        found = std::move(gridded);
        found_excess = sum;
      }
    }
    if (found) {
      offer_exactly(*found, found_excess, also_predictive);
    }
  }

  MatrixView tile_;
  MatrixView finite_;  ///< The tile, with stand-ins for cells that are not finite.
  TileGoal goal_;
  double allowed_;  ///< See rank_excess.
  Work& work_;
  NonFiniteCells non_finite_;
  Matrix filled_;
  Range range_;
  bool stepwise_ = false;
  Bytes best_;
};

}  // namespace
}  // namespace tile_codec

Bytes encode_tile(MatrixView tile, const TileGoal& goal, const Demand& own, const Demand& total, Work& work) {
  using Kind = TileGoal::Kind;
  if (tile.size() == 0) {
    return {};
  }
  const bool exact = goal.kind == Kind::lossless || !(goal.tolerance > 0);
  const TileGoal aim = exact ? TileGoal{Kind::lossless, 0, goal.preset} : goal;
  const double allowed = aim.kind == Kind::rmse ? tile_codec::share_of_budget(own, total) : 0;
  return tile_codec::TileEncoder(tile, aim, allowed, work).encode();
}

}  // namespace wavescale
