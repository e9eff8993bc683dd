// What the encoder tells the decoder about a plane before its residuals.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/tile/plane.hpp>
#include <wavescale/load/tile/profile.hpp>

namespace wavescale::tile_codec {

constexpr std::size_t level_feature_count = 18;
constexpr std::size_t scale_feature_count = 10;
constexpr std::size_t feature_count = level_feature_count + scale_feature_count;

/// Weights are whole multiples of this.
constexpr float weight_unit = 1.0F / 256;
constexpr std::int32_t max_weight = 1 << 13;

/// Those of the level's features, then those of the scale's.
using Weights = std::array<std::int32_t, feature_count>;

/// Fair on most load data. Fitting starts here, and tiles too small to fit stay here.
inline constexpr Weights default_weights{0,  0, 0, 0, 0,    0, 0,  0, 0,   0,  96, 64, 64, 0,
                                         32, 0, 0, 0, -128, 0, 32, 0, 176, 32, 0,  16, 0,  0};

/// From this diagonal on, a residual of 1 is `quantum` levels.
struct QuantumChange {
  std::size_t diagonal = 0;
  std::int32_t quantum = 1;
};

struct Model {
  Profile profile;
  std::size_t rank_lag = 2;  ///< Distance to a rank that behaves alike, such as a neighbour in a mesh.
  Weights weights = default_weights;
  std::int32_t quantum = 1;  ///< Until the first change; also the predictor's unit.
  std::vector<QuantumChange> changes;
  bool mixed = false;    ///< Whether the Mixer codes the cells' residuals, and tokens only the profile's.
  bool trellis = false;  ///< Only where they are mixed.

  /// A quantum of 1 is exact, and has no halves.
  bool on_trellis(std::int32_t current_quantum) const { return trellis && current_quantum > 1; }
};

/// All but the profile.
void write_model(const Model& model, ByteWriter& out);
Model read_model(ByteReader& in, const PlaneShape& plane);

}  // namespace wavescale::tile_codec
