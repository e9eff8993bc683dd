// What the encoder tells the decoder about a plane before its residuals.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/tile/plane.hpp>

namespace wavescale::tile_codec {

constexpr std::size_t level_feature_count = 17;
constexpr std::size_t scale_feature_count = 10;
constexpr std::size_t feature_count = level_feature_count + scale_feature_count;
constexpr std::size_t max_lag = 256;

/// Weights are whole multiples of this.
constexpr float weight_unit = 1.0F / 256;
constexpr std::int32_t max_weight = 1 << 13;

/// Those of the level's features, then those of the scale's.
using Weights = std::array<std::int32_t, feature_count>;

/// Fair on most load data. Fitting starts here, and tiles too small to fit stay here.
inline constexpr Weights default_weights{0, 0, 0, 0,    0, 0,  0, 0,   0,  0, 96, 64, 64, 32,
                                         0, 0, 0, -128, 0, 32, 0, 176, 32, 0, 16, 0,  0};

/// From this diagonal on, a residual of 1 is `quantum` levels.
struct QuantumChange {
  std::size_t diagonal = 0;
  std::int32_t quantum = 1;
};

struct Model {
  std::size_t period = 1;    ///< Steps after which a rank's load repeats.
  std::size_t rank_lag = 2;  ///< Distance to a rank that behaves alike, such as a neighbour in a mesh.
  Weights weights = default_weights;

  std::int32_t quantum = 1;  ///< At the first diagonal; also the predictor's unit.
  std::vector<QuantumChange> changes;

  std::int32_t profile_quantum = 1;
  std::vector<std::int32_t> profile;  ///< The typical rank's level in each step, in profile quanta; or empty.
};

/// All but the profile's values, which travel with the residuals.
void write_model(const Model& model, ByteWriter& out);
Model read_model(ByteReader& in, const Plane& plane);

/// Predicts each step of the profile from the steps before it.
class ProfileGuess {
 public:
  explicit ProfileGuess(const Model& model) : period_(model.period), sizes_(model.period) {}

  std::int32_t value() const;
  std::int32_t context() const;
  void learn(std::int32_t value);

 private:
  std::size_t period_;
  std::vector<std::int32_t> values_;
  std::vector<double> sizes_;  ///< Recent |residual| in each phase of the period.
  double size_ = 8;            ///< The same over all phases.
};

}  // namespace wavescale::tile_codec
