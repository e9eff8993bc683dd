// Figures as messages and summaries spell them.
#pragma once

#include <string>

#include <wavescale/base/units.hpp>

namespace wavescale {

inline std::string as_time(double seconds) {
  return format_quantity(seconds, Dimension::time);
}

inline std::string as_size(double bytes) {
  return format_quantity(bytes, Dimension::size);
}

}  // namespace wavescale
