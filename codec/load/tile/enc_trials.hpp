// A tile's search has parts that other ranks can run ahead of their turn. The search then takes their results
// in place of running them, and ends with the bytes that it would have found alone.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <wavescale/base/bytes.hpp>

namespace wavescale::tile_codec {

/// In the order of the search: exact and plainly rounded levels, then prediction, then wavelets.
enum class Trial : std::uint8_t { rounded, predictive, smooth };

/// What the search needs to know of a trial that ran ahead.
struct TrialResult {
  double budget = 0;  ///< For the wavelets, once prediction has had its tries.
  double smooth_forecast = 0;
  ByteView stream;  ///< The smallest.

  Bytes packed() const;
};

/// Tells a search which trials to run. `best` is its smallest stream so far, and is offered that of a trial
/// that need not run.
class TrialSchedule {
 public:
  /// With the packed results of all trials, or of none.
  TrialSchedule(std::size_t cells, std::span<const Bytes> results) : cells_(cells), results_(results) {}
  TrialSchedule(std::size_t cells, Trial only) : cells_(cells), only_(only) {}

  bool is_ahead() const { return only_.has_value(); }
  bool runs(Trial trial, Bytes& best) const;
  /// The wavelets' result stands only if the search would have found the same.
  bool runs_smooth(double budget, Bytes& best) const;

  /// What prediction left of the budget: `own`, unless it ran elsewhere.
  double smooth_budget(double own) const;
  /// The bytes that the wavelets have to beat.
  std::size_t smooth_rival(const Bytes& best) const { return is_ahead() ? guessed_rival() : best.size(); }

 private:
  TrialResult result_of(Trial trial) const;
  /// Ahead of their turn, they cannot know, and take it for a bit a cell.
  std::size_t guessed_rival() const { return cells_ / 8; }

  std::size_t cells_;
  std::span<const Bytes> results_;
  std::optional<Trial> only_;
};

}  // namespace wavescale::tile_codec
