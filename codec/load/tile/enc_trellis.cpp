#include <cmath>
#include <limits>

#include <wavescale/load/tile/enc_trellis.hpp>
#include <wavescale/load/tile/portable_math.hpp>

namespace wavescale::tile_codec {
namespace {

/// The squared error, in half quanta, that one bit is worth.
constexpr double price_of_bit = 0.2;

}  // namespace

void TrellisSearch::Prices::update() {
  float total = 0;
  for (const float count : counts) {
    total += count;
  }
  for (std::size_t size = 0; size < sizes; ++size) {
    bits[size] = static_cast<float>(soft_log2(total / counts[size])) + (size > 0 ? 1.0F : 0.0F);
    // The last size stands for all larger ones too, and no size should lure a residual outwards.
    bits[size] = size > 1 ? std::max(bits[size], bits[size - 1]) : bits[size];
  }
}

TrellisSearch::TrellisSearch() : prices_(context_count) {
  for (int context = 0; context < context_count; ++context) {
    const double scale = soft_exp2((context + 0.5) / contexts_per_octave + least_log_scale);
    Prices guess;
    double count = 16 / (1 + scale);
    for (float& of_size : guess.counts) {
      of_size = static_cast<float>(count + 0.001);
      count *= scale / (1 + scale);
    }
    guess.update();
    prices_[context].fill(guess);
  }
}

double TrellisSearch::round(const Rounding& job) {
  const std::int32_t* predicted = job.predictor->levels();
  const std::int32_t* contexts = job.predictor->contexts();
  const std::int32_t half = job.quantum / 2;
  arrivals_.resize(job.size);
  std::array<double, trellis_states> costs{};
  std::fill(costs.begin() + 1, costs.end(), std::numeric_limits<double>::infinity());
  for (std::size_t cell = 0; cell < job.size; ++cell) {
    const double miss = static_cast<double>(job.levels[cell] - predicted[cell]) / half;
    const double distance = std::abs(miss);
    // In each quantiser, the residuals on either side of the miss: one is even and one odd.
    std::array<std::array<std::int32_t, 2>, 2> residuals{};
    std::array<std::array<double, 2>, 2> added{};
    for (unsigned odd = 0; odd < 2; ++odd) {
      const auto below = static_cast<std::int32_t>((distance + odd) / 2);
      for (const std::int32_t size : {below, below + 1}) {
        const double error = distance - half_quanta(odd, size);
        const float bits = prices_[contexts[cell]][odd].bits[std::min<std::size_t>(size, sizes - 1)];
        residuals[odd][size % 2] = miss < 0 ? -size : size;
        added[odd][size % 2] = error * error + price_of_bit * bits;
      }
    }
    std::array<double, trellis_states> reached{};
    reached.fill(std::numeric_limits<double>::infinity());
    for (unsigned state = 0; state < trellis_states; ++state) {
      for (const int parity : {0, 1}) {
        const unsigned next = next_trellis_state(state, parity);
        if (const double cost = costs[state] + added[state % 2][parity]; cost < reached[next]) {
          reached[next] = cost;
          arrivals_[cell][next] = {residuals[state % 2][parity], state};
        }
      }
    }
    costs = reached;
  }

  double squares = 0;
  auto state = static_cast<unsigned>(std::ranges::min_element(costs) - costs.begin());
  for (std::size_t cell = job.size; cell-- > 0;) {
    const Arrival arrival = arrivals_[cell][state];
    state = arrival.from;
    job.residuals[cell] = arrival.residual;
    const std::int64_t level = predicted[cell] + std::int64_t{half_quanta(state, arrival.residual)} * half;
    const auto error = static_cast<double>(job.levels[cell] - std::clamp<std::int64_t>(level, 0, job.top));
    squares += error * error;
    Prices& prices = prices_[contexts[cell]][state % 2];
    prices.counts[std::min<std::size_t>(std::abs(arrival.residual), sizes - 1)] += 1;
    if (++prices.uses % 32 == 0) {
      prices.update();
    }
  }
  return squares;
}

}  // namespace wavescale::tile_codec
