#include <wavescale/load/tile/diagonals.hpp>
#include <wavescale/load/tile/fields.hpp>
#include <wavescale/load/tile/model.hpp>

namespace wavescale::tile_codec {
namespace {

std::int32_t get_quantum(ByteReader& in) {
  return get_between(in, 1, 1 << level_bits);
}

}  // namespace

void write_model(const Model& model, ByteWriter& out) {
  out.put_varint(model.rank_lag);
  const bool fitted = model.weights != default_weights;
  out.put_varint((fitted ? 1 : 0) + (model.mixed ? 2 : 0) + (model.trellis ? 2 : 0));
  for (std::size_t at = 0; fitted && at < feature_count; ++at) {
    out.put_varint(zigzag(model.weights[at] - default_weights[at]));
  }
  out.put_varint(model.quantum);
  out.put_varint(model.changes.size());
  std::size_t diagonal = 0;
  for (const QuantumChange& change : model.changes) {
    out.put_varint(change.diagonal - diagonal);
    out.put_varint(change.quantum);
    diagonal = change.diagonal;
  }
}

Model read_model(ByteReader& in, const PlaneShape& plane) {
  const std::size_t diagonals = diagonal_count(plane);
  Model model;
  model.rank_lag = get_between<std::size_t>(in, 1, std::clamp<std::size_t>(plane.ranks, 2, max_lag));
  const int form = get_between(in, 0, 5);
  const bool fitted = form % 2 == 1;
  model.mixed = form >= 2;
  model.trellis = form >= 4;
  for (std::size_t at = 0; fitted && at < feature_count; ++at) {
    model.weights[at] += static_cast<std::int32_t>(unzigzag(get_between(in, 0, 4 * max_weight)));
  }
  model.quantum = get_quantum(in);
  std::size_t diagonal = 0;
  for (auto left = get_between<std::size_t>(in, 0, diagonals); left > 0; --left) {
    diagonal += get_between<std::size_t>(in, model.changes.empty() ? 0 : 1, diagonals - 1 - diagonal);
    model.changes.push_back({diagonal, get_quantum(in)});
  }
  return model;
}

}  // namespace wavescale::tile_codec
