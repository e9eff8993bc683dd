// Fits a model's weights to the features that the predictor saw, by reweighted least squares. The features
// depend on the decoded cells and so on the weights, so a fit is repeated over a few passes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <wavescale/load/tile/enc_kernels.hpp>
#include <wavescale/load/tile/model.hpp>

namespace wavescale::tile_codec {

class Fit {
 public:
  /// For diagonals of up to `room` cells.
  explicit Fit(std::size_t room);

  /// Where Predictor::predict is to keep the next diagonal's features.
  MatrixSpan<float> features() { return {row(1) + size_, feature_count, stride_ - size_, stride_}; }

  /// Takes in that diagonal once it is rounded. `model` is the predictor's.
  void add(const Rounding& rounded, const Model& model);
  /// The best weights so far. What was added until now counts less from here on.
  Weights solve(const Model& model);

 private:
  /// The normal equations of one group of features.
  struct Equations {
    std::size_t first;
    std::size_t count;
    std::vector<double> matrix = std::vector<double>(count * count);
    std::vector<double> right = std::vector<double>(count);
    /// Since the last solution, as add_products leaves them: of the features and the miss.
    std::vector<float> products = std::vector<float>((count + 1) * (count + 1) * max_lanes);

    void absorb_products(const Weights& used);
  };

  float* row(std::size_t index) { return &batch_[index * stride_]; }
  void flush();

  std::size_t stride_;
  std::size_t size_ = 0;
  /// Rows: the level's miss, all features, the scale's miss, and the roots of both groups' weights.
  std::vector<float> batch_;
  Equations level_{0, level_feature_count};
  Equations scale_{level_feature_count, scale_feature_count};
};

}  // namespace wavescale::tile_codec
