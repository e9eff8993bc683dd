#include <wavescale/load/tile/even_grid.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wavescale/load/tile/even_grid.cpp"
#include <hwy/foreach_target.h>

#include <wavescale/load/tile/simd-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace wavescale::tile_codec::HWY_NAMESPACE {
namespace {

constexpr hn::Rebind<std::int32_t, decltype(doubles)> narrow;

void to_levels_kernel(EvenGrid grid, std::span<const double> values, std::span<std::int32_t> levels) {
  std::size_t at = 0;
  for (; at + hn::Lanes(doubles) <= values.size(); at += hn::Lanes(doubles)) {
    const auto offset =
        hn::LoadU(doubles, &values[at]) * hn::Set(doubles, grid.gain) - hn::Set(doubles, grid.origin);
    const auto index = offset * hn::Set(doubles, grid.per_unit) + hn::Set(doubles, 0.5);
    hn::StoreU(hn::DemoteTo(narrow, index), narrow, &levels[at]);
  }
  for (; at < values.size(); ++at) {
    levels[at] = static_cast<std::int32_t>(grid.index(values[at]));
  }
}

void to_values_kernel(EvenGrid grid, std::span<const std::int32_t> levels, std::span<double> values) {
  const auto high = hn::Set(doubles, grid.range.high);
  const auto low = hn::Set(doubles, grid.range.low);
  std::size_t at = 0;
  for (; at + hn::Lanes(doubles) <= values.size(); at += hn::Lanes(doubles)) {
    const auto index = hn::PromoteTo(doubles, hn::LoadU(narrow, &levels[at]));
    auto value = (hn::Set(doubles, grid.origin) + index * hn::Set(doubles, grid.unit)) *
                 hn::Set(doubles, grid.per_gain);
    // Min and Max may choose either of two zeros.
    value = hn::IfThenElse(value < low, low, value);
    hn::StoreU(hn::IfThenElse(high < value, high, value), doubles, &values[at]);
  }
  for (; at < values.size(); ++at) {
    values[at] = grid.value(levels[at]);
  }
}

}  // namespace
}  // namespace wavescale::tile_codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavescale::tile_codec {

HWY_EXPORT(to_levels_kernel);
HWY_EXPORT(to_values_kernel);

void to_levels(const EvenGrid& grid, std::span<const double> values, std::span<std::int32_t> levels) {
  HWY_DYNAMIC_DISPATCH(to_levels_kernel)(grid, values, levels);
}

void to_values(const EvenGrid& grid, std::span<const std::int32_t> levels, std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(to_values_kernel)(grid, levels, values);
}

}  // namespace wavescale::tile_codec
#endif
