// Shorthand for the kernels. Like Highway's own headers, this is compiled once for each instruction set.
#if defined(WAVESCALE_TILE_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WAVESCALE_TILE_SIMD_INL
#undef WAVESCALE_TILE_SIMD_INL
#else
#define WAVESCALE_TILE_SIMD_INL
#endif

#include <cstdint>

#include <hwy/highway.h>

#include <wavescale/load/tile/plane.hpp>

HWY_BEFORE_NAMESPACE();
namespace wavescale::tile_codec::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<float, max_lanes> floats;
inline constexpr hn::RebindToSigned<decltype(floats)> integers;
inline constexpr hn::CappedTag<double, max_lanes / 2> doubles;
using Floats = hn::Vec<decltype(floats)>;
using Integers = hn::Vec<decltype(integers)>;

/// Added to what averages take in. It keeps them from decaying into subnormals, which are slow.
inline constexpr float trace = 0x1p-20F;

HWY_INLINE Floats all(float value) {
  return hn::Set(floats, value);
}

HWY_INLINE Floats load(const float* values) {
  return hn::LoadU(floats, values);
}

HWY_INLINE Integers load(const std::int32_t* values) {
  return hn::LoadU(integers, values);
}

HWY_INLINE void store(Floats values, float* to) {
  hn::StoreU(values, floats, to);
}

HWY_INLINE void store(Integers values, std::int32_t* to) {
  hn::StoreU(values, integers, to);
}

HWY_INLINE Floats to_floats(Integers values) {
  return hn::ConvertTo(floats, values);
}

/// Rounds towards zero.
HWY_INLINE Integers to_integers(Floats values) {
  return hn::ConvertTo(integers, values);
}

HWY_INLINE Floats clamp(Floats values, Floats least, Floats most) {
  return hn::Min(hn::Max(values, least), most);
}

/// A float's bits, read as a number, are its log2 with straight lines between the powers of two.
HWY_INLINE Floats rough_log2(Floats positive) {
  return to_floats(hn::BitCast(integers, positive)) * all(0x1p-23F) - all(127);
}

HWY_INLINE Floats rough_exp2(Floats exponent) {
  return hn::BitCast(floats, to_integers((exponent + all(127)) * all(0x1p23F)));
}

/// The level that a residual stands for. The sum wraps, since a corrupt residual can be anything.
HWY_INLINE Integers decoded_level(Integers predicted, Integers residual, std::int32_t quantum,
                                  std::int32_t top) {
  const hn::RebindToUnsigned<decltype(floats)> words;
  const auto sum = hn::BitCast(words, predicted) + hn::BitCast(words, residual) * hn::Set(words, quantum);
  return hn::Min(hn::Max(hn::BitCast(integers, sum), hn::Zero(integers)), hn::Set(integers, top));
}

}  // namespace wavescale::tile_codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
