#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <wavescale/load/tile/enc_fit.hpp>

namespace wavescale::tile_codec {
namespace {

/// Of each weight around its default, as 1 / variance.
constexpr double prior_precision = 20;

constexpr std::size_t batch_cells = 256;
constexpr std::size_t level_miss_row = 0;
constexpr std::size_t scale_miss_row = feature_count + 1;
constexpr std::size_t level_weight_row = feature_count + 2;
constexpr std::size_t scale_weight_row = feature_count + 3;
constexpr std::size_t row_count = feature_count + 4;

/// Gaussian elimination on the upper triangle. Each weight is rounded before the next is found, so that the
/// others make up for its rounding.
void solve_rounded(std::vector<double> matrix, std::vector<double> right, double prior,
                   std::span<const std::int32_t> defaults, std::span<std::int32_t> weights) {
  const std::size_t count = right.size();
  const MatrixSpan<double> at(matrix.data(), count, count);
  for (std::size_t i = 0; i < count; ++i) {
    const double pull = prior + 1e-6 * at(i, i);
    at(i, i) += pull;
    right[i] += pull * defaults[i] * weight_unit;
  }
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = i + 1; j < count; ++j) {
      const double factor = at(i, j) / at(i, i);
      for (std::size_t k = j; k < count; ++k) {
        at(j, k) -= factor * at(i, k);
      }
      right[j] -= factor * right[i];
    }
  }
  for (std::size_t i = count; i-- > 0;) {
    for (std::size_t k = i + 1; k < count; ++k) {
      right[i] -= at(i, k) * weights[k] * weight_unit;
    }
    const double weight = std::rint(right[i] / at(i, i) / weight_unit);
    weights[i] = std::abs(weight) <= max_weight ? static_cast<std::int32_t>(weight) : defaults[i];
  }
}

}  // namespace

Fit::Fit(std::size_t room)
    : stride_(((batch_cells + room) / max_lanes + 1) * max_lanes), batch_(row_count * stride_) {}

void Fit::add(const Rounding& rounded, const Model& model) {
  const float per_unit = 1 / static_cast<float>(model.quantum);
  const float quantum = static_cast<float>(rounded.quantum) * per_unit;
  const std::int32_t* predicted = rounded.predictor->levels();
  const float* log_scales = rounded.predictor->log_scales();
  for (std::size_t cell = 0; cell < rounded.size; ++cell) {
    const auto scale = std::bit_cast<float>(static_cast<std::int32_t>((log_scales[cell] + 127) * 0x1p23F));
    // Large misses cost about their logarithm, and misses below a quantum their square.
    const float miss = static_cast<float>(rounded.levels[cell] - predicted[cell]) * per_unit;
    row(level_weight_row)[size_ + cell] = 1 / std::sqrt(2 * scale * scale + miss * miss + 0.2F);
    row(level_miss_row)[size_ + cell] = miss;
    // A Newton step for the mean of a geometric distribution, damped where it is far off.
    const float size =
        std::min(std::abs(static_cast<float>(rounded.residuals[cell])) * quantum, 6 * scale + 2);
    row(scale_weight_row)[size_ + cell] = std::sqrt((size + scale) / (2 + 2 * scale));
    row(scale_miss_row)[size_ + cell] = 2.9F * (size - scale) / (size + scale);
  }
  size_ += rounded.size;
  if (size_ >= batch_cells) {
    flush();
  }
}

void Fit::flush() {
  const std::size_t padded = (size_ + max_lanes - 1) / max_lanes * max_lanes;
  for (std::size_t index = 0; index < row_count; ++index) {
    std::fill(row(index) + size_, row(index) + padded, 0.0F);
  }
  add_products({row(level_miss_row), level_.count + 1, padded, stride_}, row(level_weight_row),
               level_.products.data());
  add_products({row(1 + scale_.first), scale_.count + 1, padded, stride_}, row(scale_weight_row),
               scale_.products.data());
  size_ = 0;
}

void Fit::Equations::absorb_products(const Weights& used) {
  // The miss comes before the level's features and after the scale's.
  const std::size_t miss = first == 0 ? 0 : count;
  const std::size_t shift = first == 0 ? 1 : 0;
  const auto product = [&](std::size_t one, std::size_t other) {
    const float* sums = &products[(std::min(one, other) * (count + 1) + std::max(one, other)) * max_lanes];
    return std::accumulate(sums, sums + max_lanes, 0.0);
  };
  for (std::size_t i = 0; i < count; ++i) {
    right[i] += product(i + shift, miss);
    for (std::size_t j = i; j < count; ++j) {
      const double sum = product(i + shift, j + shift);
      matrix[i * count + j] += sum;
      // The misses are what the weights in use left over, so their part is added back.
      right[i] += sum * used[first + j] * weight_unit;
      right[j] += j == i ? 0 : sum * used[first + i] * weight_unit;
    }
  }
  std::ranges::fill(products, 0.0F);
}

Weights Fit::solve(const Model& model) {
  flush();
  Weights weights{};
  for (Equations* equations : {&level_, &scale_}) {
    equations->absorb_products(model.weights);
    solve_rounded(equations->matrix, equations->right, prior_precision,
                  std::span(default_weights).subspan(equations->first),
                  std::span(weights).subspan(equations->first));
    for (std::vector<double>* sums : {&equations->matrix, &equations->right}) {
      for (double& sum : *sums) {
        sum *= 0.6;
      }
    }
  }
  return weights;
}

}  // namespace wavescale::tile_codec
