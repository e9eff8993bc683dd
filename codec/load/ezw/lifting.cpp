#include <algorithm>

#include <wavescale/load/ezw/lifting.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wavescale/load/ezw/lifting.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavescale::ezw::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<double> doubles;

void lift(std::span<double> target, const double* before, const double* after, double weight) {
  std::size_t at = 0;
  for (; at + hn::Lanes(doubles) <= target.size(); at += hn::Lanes(doubles)) {
    const auto sum = hn::Add(hn::LoadU(doubles, before + at), hn::LoadU(doubles, after + at));
    hn::StoreU(hn::Add(hn::LoadU(doubles, &target[at]), hn::Mul(hn::Set(doubles, weight), sum)), doubles,
               &target[at]);
  }
  for (; at < target.size(); ++at) {
    target[at] += weight * (before[at] + after[at]);
  }
}

void scale(std::span<double> values, double factor) {
  std::size_t at = 0;
  for (; at + hn::Lanes(doubles) <= values.size(); at += hn::Lanes(doubles)) {
    hn::StoreU(hn::Mul(hn::LoadU(doubles, &values[at]), hn::Set(doubles, factor)), doubles, &values[at]);
  }
  for (; at < values.size(); ++at) {
    values[at] *= factor;
  }
}

/// Odd value i lies between even values i and i + 1.
void lift_bands(std::span<double> even, std::span<double> odd, std::size_t step, double weight) {
  if (step % 2 == 0) {
    lift(odd.first(even.size() - 1), even.data(), even.data() + 1, weight);
    if (odd.size() == even.size()) {
      odd.back() += weight * (even.back() + even.back());
    }
  } else {
    even.front() += weight * (odd.front() + odd.front());
    lift(even.subspan(1, odd.size() - 1), odd.data(), odd.data() + 1, weight);
    if (odd.size() < even.size()) {
      even.back() += weight * (odd.back() + odd.back());
    }
  }
}

void analyse(std::span<double> row, std::span<double> scratch) {
  const auto even = row.first((row.size() + 1) / 2);
  const auto odd = row.subspan(even.size());
  std::ranges::copy(row, scratch.begin());
  for (std::size_t at = 0; at < odd.size(); ++at) {
    even[at] = scratch[2 * at];
    odd[at] = scratch[2 * at + 1];
  }
  even.back() = scratch[2 * even.size() - 2];
  for (std::size_t step = 0; step < lifting_weights.size(); ++step) {
    lift_bands(even, odd, step, lifting_weights[step]);
  }
  scale(even, low_gain);
  scale(odd, 1 / low_gain);
}

void synthesise(std::span<double> row, std::span<double> scratch) {
  const auto even = scratch.first((row.size() + 1) / 2);
  const auto odd = scratch.subspan(even.size(), row.size() / 2);
  std::ranges::copy(row, scratch.begin());
  scale(even, 1 / low_gain);
  scale(odd, low_gain);
  for (std::size_t step = lifting_weights.size(); step-- > 0;) {
    lift_bands(even, odd, step, -lifting_weights[step]);
  }
  for (std::size_t at = 0; at < odd.size(); ++at) {
    row[2 * at] = even[at];
    row[2 * at + 1] = odd[at];
  }
  row[2 * even.size() - 2] = even.back();
}

}  // namespace
}  // namespace wavescale::ezw::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavescale::ezw {

HWY_EXPORT(lift);
HWY_EXPORT(scale);
HWY_EXPORT(analyse);
HWY_EXPORT(synthesise);

void lift(std::span<double> target, const double* before, const double* after, double weight) {
  HWY_DYNAMIC_DISPATCH(lift)(target, before, after, weight);
}

void scale(std::span<double> values, double factor) {
  HWY_DYNAMIC_DISPATCH(scale)(values, factor);
}

void analyse(std::span<double> row, std::span<double> scratch) {
  HWY_DYNAMIC_DISPATCH(analyse)(row, scratch);
}

void synthesise(std::span<double> row, std::span<double> scratch) {
  HWY_DYNAMIC_DISPATCH(synthesise)(row, scratch);
}

}  // namespace wavescale::ezw
#endif
