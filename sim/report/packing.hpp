#pragma once

#include <span>
#include <string>
#include <string_view>

namespace wavescale::report {

/// Without padding, which browsers do not need.
std::string base64(std::string_view bytes);

inline constexpr int all_bits = 52;

/// Rounds each value to so many bits after its leading one, stores the values' first bytes, then their second
/// bytes and so on, deflates that and spells it in base64. web/unpack.js undoes it.
std::string pack(std::span<const double> values, int bits);

}  // namespace wavescale::report
