// Learns the odds of yes-or-no questions by online logistic regression: each context that a question is asked
// in has a weight, and the weights add up to the log odds.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include <wavescale/load/tile/portable_math.hpp>

namespace wavescale::tile_codec {

/// One number for a context that is described by several.
template <typename... Parts>
constexpr std::uint32_t context_of(Parts... parts) {
  std::uint32_t hash = 0;
  ((hash = (std::rotl(hash, 13) + static_cast<std::uint32_t>(parts) + 1) * 0x9E37'79B1U), ...);
  return hash;
}

class Odds {
 public:
  /// Sized for a plane of this many cells.
  explicit Odds(std::size_t cells)
      : table_bits_(std::clamp<unsigned>(std::bit_width(cells) + 2, 8, 17)), weights_(1U << table_bits_) {}

  /// Codes the answer to question number `question`, and learns from it.
  template <typename Coder, std::size_t Count>
  bool code(Coder& coder, bool answer, std::uint32_t question,
            const std::array<std::uint32_t, Count>& contexts) {
    std::array<Weight*, Count> used{};
    double log_odds = 0;
    double doubt = 0;
    for (std::size_t at = 0; at < Count; ++at) {
      used[at] = &weights_[context_of(contexts[at], question * Count + at) >> (32 - table_bits_)];
      log_odds += used[at]->value;
      doubt += used[at]->doubt;
    }
    // A Kalman filter's update, without the covariances: the weights that are least known move most.
    const double chance =
        1 / (1 + soft_exp2(std::clamp(-log_odds / std::sqrt(1 + 0.1 * doubt), -15.9, 15.9)));
    answer = coder.code(answer, static_cast<std::uint32_t>(chance * 65536));
    const double information = 0.35 * chance * (1 - chance);
    const double damping = 1 / (1 + information * doubt);
    const auto step = static_cast<float>(((answer ? 1 : 0) - chance) * damping);
    const auto shrink = static_cast<float>(information * damping);
    for (Weight* weight : used) {
      weight->value += weight->doubt * step;
      weight->doubt = std::max(weight->doubt - weight->doubt * weight->doubt * shrink, 0.01F);
    }
    ++questions_;
    return answer;
  }

  std::uint64_t questions() const { return questions_; }

 private:
  struct Weight {
    float value = 0;
    float doubt = 0.5F;
  };

  unsigned table_bits_;
  std::vector<Weight> weights_;
  std::uint64_t questions_ = 0;
};

}  // namespace wavescale::tile_codec
