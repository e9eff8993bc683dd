#include <algorithm>
#include <cstdlib>
#include <utility>

#include <wavescale/base/error.hpp>
#include <wavescale/load/tile/binary_coder.hpp>
#include <wavescale/load/tile/odds.hpp>
#include <wavescale/load/tile/stepwise.hpp>

namespace wavescale::tile_codec {
namespace {

/// Distances to the two ranks, other than the one before, whose changes say most about a rank's own.
using RankLags = std::array<std::size_t, 2>;

/// Keeps 0, 1 and 2, and larger sizes by their octave, with the sign.
std::int32_t coarse(std::int32_t change) {
  const int size =
      std::abs(change) < 3 ? std::abs(change) : 1 + static_cast<int>(std::bit_width(std::abs(change) - 1U));
  return change < 0 ? -size : size;
}

int sign(std::int32_t change) {
  return std::clamp(change, -1, 1);
}

/// Walks the plane step by step for either side of the coder. The decoder's plane fills as it goes.
template <typename Coder>
class Walk {
 public:
  Walk(Coder& coder, Plane& plane, RankLags lags)
      : coder_(coder),
        plane_(plane),
        lags_(lags),
        odds_(plane.size(), 0.5F, 0.01F),
        ranks_(plane.ranks + max_lag) {}

  /// Returns the number of questions asked.
  std::uint64_t run() {
    std::uint32_t history = 0;
    std::uint32_t repeats = 0;
    std::uint32_t repeats_before = 0;
    for (std::size_t step = 0; step < plane_.steps; ++step) {
      const std::array contexts{context_of(0), context_of(history % 16), context_of(repeats),
                                context_of(repeats, repeats_before)};
      const bool repeated = step > 0 && odds_.code(coder_, repeats_step(step), 0, contexts);
      history = history << 1U | (repeated ? 1 : 0);
      if (repeated) {
        ++repeats;
      } else {
        repeats_before = std::exchange(repeats, 0);
        code_step(step);
      }
      for (std::size_t rank = 0; rank < plane_.ranks; ++rank) {
        plane_(rank, step) = ranks_[max_lag + rank].level;
      }
    }
    coder_.finish();
    return odds_.questions();
  }

 private:
  /// As of the last step in which the rank was coded, so ranks above the current one are a step ahead.
  struct Rank {
    std::int32_t level = 0;
    std::int32_t change = 0;
    std::int32_t last_move = 0;  ///< The last change that was not zero.
    std::uint32_t rest = 0;      ///< Coded steps since then.
    std::int32_t trend = 0;      ///< Running mean of the changes, times 16.
    std::uint32_t unrest = 0;    ///< The same of their sizes, times 64.
  };

  bool repeats_step(std::size_t step) const {
    for (std::size_t rank = 0; rank < plane_.ranks; ++rank) {
      if (plane_(rank, step) != plane_(rank, step - 1)) {
        return false;
      }
    }
    return true;
  }

  void code_step(std::size_t step) {
    std::int32_t step_unrest = 0;
    for (std::size_t index = 0; index < plane_.ranks; ++index) {
      Rank* const own = &ranks_[max_lag + index];
      const std::int64_t change =
          odds_.code_number(coder_, plane_(index, step) - own->level, contexts(own, step, step_unrest));
      if (own->level + change < 0 || own->level + change > plane_.top) {
        throw InputError("the data is corrupt: a tile's cell leaves its range");
      }
      own->change = static_cast<std::int32_t>(change);
      own->level += own->change;
      own->last_move = change == 0 ? own->last_move : own->change;
      own->rest = change == 0 ? own->rest + 1 : 0;
      const std::int32_t bounded = step == 0 ? 0 : std::clamp(own->change, -(1 << 20), 1 << 20);
      own->trend += (bounded * 16 - own->trend) / 4;
      own->unrest = own->unrest * 7 / 8 + std::abs(bounded) * 8;
      step_unrest += ((change == 0 ? 0 : 256) - step_unrest) >> 3;
    }
  }

  auto contexts(const Rank* own, std::size_t step, std::int32_t step_unrest) const {
    const Rank& north = *(own - 1);
    const Rank& near = *(own - lags_[0]);
    const Rank& far = *(own - lags_[1]);
    const auto gap = [&](const Rank& other) { return coarse(other.level - own->level); };
    return std::array{
        context_of(0),
        context_of(own->level),
        context_of(step, own->level),
        context_of(coarse(own->trend / 2), std::bit_width(own->unrest) / 2),
        context_of(coarse(own->last_move), std::bit_width(own->rest)),
        context_of(coarse(north.change), gap(north)),
        context_of(coarse(near.change), gap(near)),
        context_of(coarse(far.change), gap(far)),
        context_of(sign(north.change), sign(near.change), sign(far.change), step_unrest / 32),
    };
  }

  Coder& coder_;
  Plane& plane_;
  RankLags lags_;
  Odds odds_;
  std::vector<Rank> ranks_;  ///< After max_lag idle ones.
};

/// The lags at which ranks most often change alike.
RankLags find_rank_lags(const Plane& plane, Work& work) {
  std::array<std::size_t, max_lag + 1> matches{};
  std::vector<std::int32_t> changes(plane.ranks);
  std::size_t comparisons = 0;
  for (std::size_t turn = 1; turn < plane.steps && comparisons < 8 * plane.size(); ++turn) {
    const std::size_t step = 1 + turn * 7919 % (plane.steps - 1);
    for (std::size_t rank = 0; rank < plane.ranks; ++rank) {
      changes[rank] = sign(plane(rank, step) - plane(rank, step - 1));
      for (std::size_t lag = 2; changes[rank] != 0 && lag <= std::min(rank, max_lag); ++lag, ++comparisons) {
        matches[lag] += changes[rank] == changes[rank - lag] ? 1 : 0;
      }
    }
  }
  work.samples_scanned += plane.size() + comparisons;
  RankLags lags{};
  for (std::size_t& lag : lags) {
    lag = std::max_element(matches.begin() + 2, matches.end()) - matches.begin();
    matches[lag] = 0;
  }
  return lags;
}

}  // namespace

double stepwise_questions(const Plane& plane) {
  std::vector<std::uint64_t> change_bits(plane.steps);
  for (std::size_t rank = 0; rank < plane.ranks; ++rank) {
    for (std::size_t step = 1; step < plane.steps; ++step) {
      change_bits[step] +=
          std::bit_width(static_cast<unsigned>(std::abs(plane(rank, step) - plane(rank, step - 1))));
    }
  }
  std::uint64_t questions = 0;
  for (const std::uint64_t bits : change_bits) {
    questions += bits == 0 ? 0 : plane.ranks + 2 * bits;
  }
  return static_cast<double>(questions) / static_cast<double>(plane.size());
}

void encode_stepwise(Plane plane, ByteWriter& out, Work& work) {
  const RankLags lags = find_rank_lags(plane, work);
  for (const std::size_t lag : lags) {
    out.put(static_cast<std::uint8_t>(lag - 1));
  }
  BinaryEncoder coder(out);
  work.symbols_coded += 12 * Walk(coder, plane, lags).run();
  work.samples_scanned += 2 * plane.size();
}

void decode_stepwise(ByteReader& in, Plane& plane) {
  static_assert(max_lag == 256, "a lag is stored in a byte");
  RankLags lags{};
  std::ranges::generate(lags, [&] { return in.get<std::uint8_t>() + 1; });
  BinaryDecoder coder(in.get_raw(in.rest().size()));
  Walk(coder, plane, lags).run();
}

}  // namespace wavescale::tile_codec
