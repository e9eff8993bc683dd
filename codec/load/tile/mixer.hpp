// The best preset's coder of residuals. Where the tokens know only the size that the predictor expects, this
// also weighs how the cell's neighbours lie around the prediction, and which rank and step it is in.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include <wavescale/load/tile/odds.hpp>
#include <wavescale/load/tile/predictor.hpp>
#include <wavescale/load/tile/tokens.hpp>
#include <wavescale/load/tile/trellis.hpp>

namespace wavescale::tile_codec {

template <typename Coder>
class Mixer {
 public:
  Mixer(Coder& coder, const PlaneShape& shape) : coder_(coder), odds_(shape.size(), 0.04F, 0.001F) {}

  /// Codes the diagonal that `predictor` has just predicted. The decoder's residuals fill as it goes.
  void operator()(const Predictor& predictor, const Diagonal& diagonal, bool on_trellis,
                  std::int32_t* residuals) {
    unsigned state = 0;
    for (std::size_t cell = 0; cell < diagonal.size; ++cell) {
      const unsigned shift = context_uses[predictor.contexts()[cell]].shift;
      const std::int64_t half = 1 << shift >> 1;
      const std::int64_t centred = residuals[cell] + half;
      std::int64_t value =
          odds_.code_number(coder_, centred >> shift, contexts(predictor.lanes(), diagonal, cell, state % 2));
      for (unsigned bit = shift; bit-- > 0;) {
        value = 2 * value + (coder_.code((centred >> bit & 1) != 0, even_chance) ? 1 : 0);
      }
      residuals[cell] = static_cast<std::int32_t>(value - half);
      state = on_trellis ? next_trellis_state(state, residuals[cell]) : 0;
    }
  }

  std::uint64_t questions() const { return odds_.questions(); }

 private:
  static auto contexts(const Predictor::Lanes& at, const Diagonal& diagonal, std::size_t cell,
                       unsigned quantiser) {
    const int table = context_uses[at.contexts[cell]].table;
    const int octave = table / contexts_per_octave;
    const auto per_scale = static_cast<float>(1 / (soft_exp2(at.log_scale[cell]) + 0.25));
    // An offset in expected sizes, by its sign and octave.
    const auto offset = [&](float value) {
      const auto halves = static_cast<unsigned>(std::min(std::abs(value) * per_scale * 2, 16.0F));
      const int size = 32 - std::countl_zero(halves);
      return value < 0 ? -size : size;
    };
    const auto size = [&](float value) { return context_for(value * per_scale + 0.02F) / 2; };
    const float guess = at.guess[cell];
    const std::size_t rank = diagonal.first_rank + cell;
    return std::array{
        context_of(table, quantiser),
        context_of(octave, quantiser),
        context_of(rank),
        context_of(diagonal.index - rank),
        context_of(octave / 2, offset(at.west[cell] - guess)),
        context_of(octave / 2, offset(at.period_back[cell] - guess)),
        context_of(offset(at.north[cell] - guess)),
        context_of(offset(at.west_miss[cell]), offset(at.rank_miss[cell] * 4)),
        context_of(size(at.step_size[cell]), size(at.rank_size[cell])),
        context_of(octave, context_for(guess + at.profile[cell] + 0.02F) / 2),
        context_of(offset(guess - at.base[cell]), offset(at.rank_slow[cell] - guess)),
    };
  }

  Coder& coder_;
  Odds odds_;
};

}  // namespace wavescale::tile_codec
