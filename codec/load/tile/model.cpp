#include <algorithm>
#include <cmath>
#include <utility>

#include <wavescale/base/error.hpp>
#include <wavescale/load/tile/model.hpp>
#include <wavescale/load/tile/plane.hpp>
#include <wavescale/load/tile/portable_math.hpp>
#include <wavescale/load/tile/tokens.hpp>

namespace wavescale::tile_codec {
namespace {

template <typename Number>
Number get_between(ByteReader& in, Number least, Number most) {
  const std::uint64_t value = in.get_varint();
  if (std::cmp_less(value, least) || std::cmp_greater(value, most)) {
    throw InputError("the data is corrupt: a tile's model has {} where {} to {} can be", value, least, most);
  }
  return static_cast<Number>(value);
}

std::int32_t get_quantum(ByteReader& in) {
  return get_between(in, 1, 1 << level_bits);
}

}  // namespace

void write_model(const Model& model, ByteWriter& out) {
  out.put_varint(model.period);
  out.put_varint(model.rank_lag);
  const bool fitted = model.weights != default_weights;
  out.put_varint(fitted ? 1 : 0);
  for (std::size_t at = 0; fitted && at < feature_count; ++at) {
    out.put_varint(zigzag(model.weights[at] - default_weights[at]));
  }
  out.put_varint(model.profile.empty() ? 0 : model.profile_quantum);
  out.put_varint(model.quantum);
  out.put_varint(model.changes.size());
  std::size_t diagonal = 0;
  for (const QuantumChange& change : model.changes) {
    out.put_varint(change.diagonal - diagonal);
    out.put_varint(change.quantum);
    diagonal = change.diagonal;
  }
}

Model read_model(ByteReader& in, const Plane& plane) {
  const std::size_t diagonals = diagonal_count(plane);
  Model model;
  model.period = get_between<std::size_t>(in, 1, max_lag);
  model.rank_lag = get_between<std::size_t>(in, 1, max_lag);
  const bool fitted = get_between(in, 0, 1) == 1;
  for (std::size_t at = 0; fitted && at < feature_count; ++at) {
    model.weights[at] += static_cast<std::int32_t>(unzigzag(get_between(in, 0, 4 * max_weight)));
  }
  model.profile_quantum = get_between(in, 0, 1 << level_bits);
  model.profile.resize(model.profile_quantum > 0 ? plane.steps : 0);
  model.quantum = get_quantum(in);
  std::size_t diagonal = 0;
  for (auto left = get_between<std::size_t>(in, 0, diagonals); left > 0; --left) {
    diagonal += get_between<std::size_t>(in, model.changes.empty() ? 0 : 1, diagonals - 1 - diagonal);
    model.changes.push_back({diagonal, get_quantum(in)});
  }
  return model;
}

std::int32_t ProfileGuess::value() const {
  if (values_.size() >= period_) {
    return values_[values_.size() - period_];
  }
  return values_.empty() ? 0 : values_.back();
}

std::int32_t ProfileGuess::context() const {
  const double size = values_.size() > period_ ? (size_ + 3 * sizes_[values_.size() % period_]) / 4 : size_;
  const auto context = static_cast<int>((soft_log2(size + 0.02) - least_log_scale) * contexts_per_octave);
  return std::min(context, context_count - 1);
}

void ProfileGuess::learn(std::int32_t value) {
  const double size = std::abs(static_cast<double>(value) - this->value());
  // The first residual is the level itself, which says little about the changes that follow.
  size_ = values_.empty() ? size / 16 : size_ + (size - size_) / 4;
  double& in_phase = sizes_[values_.size() % period_];
  in_phase = values_.size() < period_ ? size_ : in_phase + (size - in_phase) / 4;
  values_.push_back(value);
}

}  // namespace wavescale::tile_codec
