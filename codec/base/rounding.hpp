#pragma once

#include <fmt/core.h>

#include <wavescale/base/text.hpp>

namespace wavescale {

/// To so many significant decimal digits, so that it prints with no more.
inline double rounded(double value, int digits) {
  return parse_number<double>(fmt::format("{:.{}g}", value, digits)).value_or(value);
}

}  // namespace wavescale
