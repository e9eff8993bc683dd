// Chooses how to code a tile: tries the few candidates that its data suggests, and keeps the smallest one
// that meets the goal.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include <wavescale/load/tile/enc_budget.hpp>
#include <wavescale/load/tile/enc_check.hpp>
#include <wavescale/load/tile/enc_glance.hpp>
#include <wavescale/load/tile/enc_grid.hpp>
#include <wavescale/load/tile/enc_kernels.hpp>
#include <wavescale/load/tile/enc_steering.hpp>
#include <wavescale/load/tile/enc_trials.hpp>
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

class TileEncoder {
 public:
  /// `allowed` limits excess_of.
  TileEncoder(MatrixView tile, const TileGoal& goal, double allowed, const TrialSchedule& schedule,
              Work& work)
      : tile_(tile), finite_(tile), goal_(goal), allowed_(allowed), schedule_(schedule), work_(work) {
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
    search();
    return best_.empty() || best_.size() > tile_.size() * sizeof(double) ? raw() : std::move(best_);
  }

  Bytes run_ahead() && {
    search();
    return TrialResult{smooth_budget_, smooth_forecast_, best_}.packed();
  }

 private:
  void search() {
    if (!try_constant()) {
      const Repeats repeats = sample_repeats(finite_);
      stepwise_ = std::max(repeats.along_steps, repeats.along_ranks) >= (fast() ? 0.75 : 0.5);
      stepwise_across_ranks_ = repeats.along_ranks > repeats.along_steps;
      // Few changes are cheap to keep exactly, however many digits they have.
      const bool exact_first = goal_.kind == Kind::lossless || repeats.along_steps > 0.9 || exact_is_coarse();
      if (exact_first && runs(Trial::rounded)) {
        try_exact();
      }
      if (goal_.kind == Kind::rmse) {
        try_rmse();
      } else if (goal_.kind != Kind::lossless) {
        try_pointwise();
      }
      if (best_.empty() && !exact_first && !schedule_.is_ahead()) {
        try_exact();
      }
    }
  }

  bool runs(Trial trial) { return schedule_.runs(trial, best_); }
  bool fast() const { return goal_.preset == Preset::fast; }

  /// The error that a cell may have on average, around `value`.
  double typical_error(double value) const {
    if (goal_.kind == Kind::rmse) {
      const std::size_t cells = std::max<std::size_t>(tile_.size() - non_finite_.count(), 1);
      return goal_.tolerance * std::sqrt(allowed_ / static_cast<double>(cells));
    }
    return goal_.kind == Kind::relative ? goal_.tolerance * std::abs(value) : goal_.tolerance;
  }

  bool exact_is_coarse() const {
    const double middle = finite_(tile_.ranks() / 2, tile_.steps() / 2);
    const double value = middle == 0 ? range_.high : middle;
    return exact_spacing(finite_, value) >= typical_error(value) / (stepwise_ ? 16 : 1);
  }

  Gridded place(Grid grid) const {
    // Only even grids convert in vectors.
    work_.samples_scanned += tile_.size() * (std::holds_alternative<EvenGrid>(grid) ? 1 : 12);
    return place_on_grid(finite_, range_, std::move(grid));
  }

  double excess(const Gridded& gridded, const Plane& decoded) const {
    return excess_of(tile_, goal_, gridded, decoded, work_);
  }

  // Which grids to try.

  bool try_constant() {
    const double middle =
        range_.low == range_.high ? finite_(0, 0) : range_.clamp(range_.low / 2 + range_.high / 2);
    if (range_.high - middle > 2 * typical_error(middle)) {
      return false;
    }
    ByteWriter out = start(Method::constant, false);
    out.put(middle);
    offer(out, excess_of(tile_, goal_, middle, work_));
    return !best_.empty();
  }

  void try_exact() {
    work_.samples_scanned += 12 * tile_.size();
    const Gridded gridded = place(exact_grid(finite_, range_));
    offer_exactly(gridded, excess(gridded, gridded.plane), true);
  }

  void try_pointwise() {
    const auto grid_for = goal_.kind == Kind::absolute ? absolute_grid : relative_grid;
    if (const auto coarse = (stepwise_ || fast()) && runs(Trial::rounded)
                                ? grid_for(finite_, range_, goal_.tolerance, false)
                                : std::nullopt) {
      const Gridded gridded = place(coarse->grid);
      offer_exactly(gridded, excess(gridded, gridded.plane), false);
    }
    if (const auto fine = fast() ? std::nullopt : grid_for(finite_, range_, goal_.tolerance, true)) {
      const Gridded gridded = place(fine->grid);
      if (runs(Trial::predictive)) {
        offer_predictive(gridded, {fine->quantum});
      }
      if (fine->quantum > 1) {
        offer_smooth(gridded, {fine->quantum});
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
    // Levels far finer than the error leave nearly all of it to the method.
    const double unit = std::max(error / 512, span * 0x1.01p-30);
    const bool has_room = unit < error / 64;
    if ((stepwise_ || fast() || !has_room) && runs(Trial::rounded)) {
      try_plain_rounding(error, !has_room);
    }
    if (fast() || !has_room) {
      return;
    }
    const Gridded gridded = place(EvenGrid{range_, unit});
    const double levels = error / unit - 0.5;
    double budget = levels * levels * static_cast<double>(tile_.size());
    // Only stand-ins for non-finite cells, or rounding near the last bit, can make the first try miss.
    for (int tries = 0; tries < 4 && runs(Trial::predictive); ++tries) {
      const double found = offer_predictive(gridded, {.budget = budget});
      if (found <= allowed_) {
        break;
      }
      budget *= std::max(0.99 * allowed_ / found, 0.01);
    }
    smooth_budget_ = schedule_.smooth_budget(budget);
    offer_smooth(gridded, {.budget = smooth_budget_});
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

  // Which methods to try on them.

  /// For levels that are to stay as they are, with the excess that they have.
  void offer_exactly(const Gridded& gridded, double excess, bool also_predictive) {
    if (!offer_stepwise(gridded, excess) && fast()) {
      ByteWriter out = start(Method::quick, false);
      write_gridded(gridded, out);
      encode_quick(gridded.plane, out, work_);
      offer(out, excess);
    }
    if (also_predictive && !fast()) {
      offer_predictive(gridded, {});
    }
  }

  /// Declines where many cells change by much, which would be slow and no smaller.
  bool offer_stepwise(const Gridded& gridded, double excess) {
    if (!stepwise_) {
      return false;
    }
    constexpr std::array most_questions{0.75, 2.5, 8.0};
    Plane plane = stepwise_across_ranks_ ? transposed(gridded.plane) : gridded.plane;
    work_.samples_scanned += 3 * plane.size();
    if (stepwise_questions(plane) > most_questions[static_cast<std::size_t>(goal_.preset)]) {
      return false;
    }
    ByteWriter out = start(Method::stepwise, stepwise_across_ranks_);
    write_gridded(gridded, out);
    encode_stepwise(std::move(plane), out, work_);
    offer(out, excess);
    return true;
  }

  /// Returns the excess.
  double offer_predictive(const Gridded& gridded, Allowance allowance) {
    double found = 0;
    const auto size_by = [&](Preset preset, bool across) {
      ByteWriter out = start(Method::predictive, across);
      write_gridded(gridded, out);
      const Plane decoded =
          across ? transposed(encode_predictive(transposed(gridded.plane), allowance, preset, out, work_))
                 : encode_predictive(gridded.plane, allowance, preset, out, work_);
      const std::size_t size = out.size();
      found = excess(gridded, decoded);
      offer(out, found);
      return size;
    };
    const std::size_t upright = size_by(Preset::standard, false);
    if (goal_.preset == Preset::best) {
      size_by(Preset::best, size_by(Preset::standard, true) < upright);
    }
    return found;
  }

  /// Wavelets can win only where prediction leaves few bits a cell, or should have: under a bound as loose as
  /// the noise, hardly any residual corrects the predictions, and they can run away.
  void offer_smooth(const Gridded& gridded, Allowance allowance) {
    const double bits = 8 * static_cast<double>(best_.size()) / static_cast<double>(tile_.size());
    if (bits > (goal_.preset == Preset::best ? 8 : 2.5) &&
        sample_roughness(finite_) > 2 * typical_error(range_.low)) {
      return;
    }
    if (!schedule_.runs_smooth(allowance.budget, best_)) {
      return;
    }
    const std::size_t to_beat = schedule_.smooth_rival(best_);
    ByteWriter out = start(Method::smooth, false);
    write_gridded(gridded, out);
    if (const auto decoded =
            encode_smooth(gridded.plane, allowance, goal_.preset, to_beat, smooth_forecast_, out, work_)) {
      offer(out, excess(gridded, *decoded));
    }
  }

  // The stream.

  ByteWriter start(Method method, bool across) const {
    ByteWriter out;
    const bool listed = non_finite_.count() > 0;
    out.put(static_cast<std::uint8_t>(static_cast<int>(method) + (across ? transposed_flag : 0) +
                                      (listed ? non_finite_flag : 0)));
    if (listed) {
      non_finite_.write(out);
    }
    return out;
  }

  /// A tie goes to the earlier candidate, and exact ones come first.
  void offer(ByteWriter& out, double excess) {
    if (excess <= allowed_ && (best_.empty() || out.size() < best_.size())) {
      best_ = out.take();
    }
  }

  Bytes raw() const {
    ByteWriter out;
    out.put(static_cast<std::uint8_t>(Method::raw));
    for (std::size_t rank = 0; rank < tile_.ranks(); ++rank) {
      out.put_raw(std::as_bytes(tile_.row(rank)));
    }
    return out.take();
  }

  MatrixView tile_;
  MatrixView finite_;  ///< The tile, with stand-ins for cells that are not finite.
  TileGoal goal_;
  double allowed_;
  TrialSchedule schedule_;
  Work& work_;
  NonFiniteCells non_finite_;
  Matrix filled_;
  Range range_;
  bool stepwise_ = false;
  bool stepwise_across_ranks_ = false;
  Bytes best_;
  double smooth_budget_ = 0;
  double smooth_forecast_ = 0;
};

TileEncoder encoder_for(MatrixView tile, const TileGoal& goal, const Demand& own, const Demand& total,
                        const TrialSchedule& schedule, Work& work) {
  const bool exact = goal.kind == Kind::lossless || !(goal.tolerance > 0);
  const TileGoal aim = exact ? TileGoal{Kind::lossless, 0, goal.preset} : goal;
  return {tile, aim, aim.kind == Kind::rmse ? share_of_budget(own, total) : 0, schedule, work};
}

}  // namespace
}  // namespace tile_codec

Bytes encode_tile(MatrixView tile, const TileGoal& goal, const Demand& own, const Demand& total, Work& work,
                  std::span<const Bytes> trials) {
  return tile.size() == 0
             ? Bytes()
             : tile_codec::encoder_for(tile, goal, own, total, {tile.size(), trials}, work).encode();
}

Bytes run_trial(std::size_t trial, MatrixView tile, const TileGoal& goal, const Demand& own,
                const Demand& total, Work& work) {
  const tile_codec::TrialSchedule only(tile.size(), static_cast<tile_codec::Trial>(trial));
  return tile.size() == 0 ? Bytes() : tile_codec::encoder_for(tile, goal, own, total, only, work).run_ahead();
}

}  // namespace wavescale
