#include <algorithm>
#include <array>
#include <vector>

#include <wavescale/load/tile/wavelet.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wavescale/load/tile/wavelet.cpp"
#include <hwy/foreach_target.h>

#include <wavescale/load/tile/simd-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace wavescale::tile_codec::HWY_NAMESPACE {
namespace {

/// One position of max_lanes lines that are transformed side by side.
using Bundle = std::array<float, max_lanes>;

/// Lifting steps, for the odd and the even positions in turn.
constexpr std::array lifts{-1.586134342F, -0.052980118F, 0.882911076F, 0.443506852F};
constexpr float smooth_gain = 1.149604399F;
constexpr float detail_gain = 0.869864452F;

void lift(std::span<Bundle> line, std::size_t parity, float weight) {
  for (std::size_t at = parity; at < line.size(); at += 2) {
    const Bundle& before = line[at > 0 ? at - 1 : 1];
    const Bundle& after = line[at + 1 < line.size() ? at + 1 : at - 1];
    for (std::size_t i = 0; i < max_lanes; i += hn::Lanes(floats)) {
      store(load(&line[at][i]) + all(weight) * (load(&before[i]) + load(&after[i])), &line[at][i]);
    }
  }
}

HWY_INLINE void scale(const Bundle& from, float gain, Bundle& to) {
  for (std::size_t i = 0; i < max_lanes; i += hn::Lanes(floats)) {
    store(load(&from[i]) * all(gain), &to[i]);
  }
}

/// Even positions go to the front, odd ones behind them.
HWY_INLINE std::size_t sorted_position(std::size_t at, std::size_t size) {
  return at / 2 + at % 2 * ((size + 1) / 2);
}

void forward(std::span<Bundle> line, Bundle* spare) {
  if (line.size() < 2) {
    return;
  }
  for (std::size_t turn = 0; turn < lifts.size(); ++turn) {
    lift(line, 1 - turn % 2, lifts[turn]);
  }
  for (std::size_t at = 0; at < line.size(); ++at) {
    scale(line[at], at % 2 == 0 ? smooth_gain : detail_gain, spare[sorted_position(at, line.size())]);
  }
  std::copy_n(spare, line.size(), line.begin());
  forward(line.first((line.size() + 1) / 2), spare);
}

void inverse(std::span<Bundle> line, Bundle* spare) {
  if (line.size() < 2) {
    return;
  }
  inverse(line.first((line.size() + 1) / 2), spare);
  std::ranges::copy(line, spare);
  for (std::size_t at = 0; at < line.size(); ++at) {
    scale(spare[sorted_position(at, line.size())], at % 2 == 0 ? detail_gain : smooth_gain, line[at]);
  }
  for (std::size_t turn = lifts.size(); turn-- > 0;) {
    lift(line, 1 - turn % 2, -lifts[turn]);
  }
}

void transform(MatrixSpan<float> values, Axis axis, bool is_forward) {
  const bool along_ranks = axis == Axis::ranks;
  const std::size_t lines = along_ranks ? values.steps() : values.ranks();
  const std::size_t line_stride = along_ranks ? 1 : values.stride();
  const std::size_t stride = along_ranks ? values.stride() : 1;
  std::vector<Bundle> line(along_ranks ? values.ranks() : values.steps());
  std::vector<Bundle> spare(line.size());
  for (std::size_t first = 0; first < lines; first += max_lanes) {
    float* const cells = &values(0, 0) + first * line_stride;
    const std::size_t lanes = std::min(max_lanes, lines - first);
    for (std::size_t at = 0; at < line.size(); ++at) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        line[at][lane] = cells[at * stride + lane * line_stride];
      }
    }
    (is_forward ? forward : inverse)(line, spare.data());
    for (std::size_t at = 0; at < line.size(); ++at) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        cells[at * stride + lane * line_stride] = line[at][lane];
      }
    }
  }
}

}  // namespace
}  // namespace wavescale::tile_codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavescale::tile_codec {

HWY_EXPORT(transform);

void forward_wavelet(MatrixSpan<float> values, Axis axis) {
  HWY_DYNAMIC_DISPATCH(transform)(values, axis, true);
}

void inverse_wavelet(MatrixSpan<float> values, Axis axis) {
  HWY_DYNAMIC_DISPATCH(transform)(values, axis, false);
}

}  // namespace wavescale::tile_codec
#endif
