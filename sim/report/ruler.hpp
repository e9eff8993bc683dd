#pragma once

#include <span>
#include <string>
#include <vector>

#include <wavescale/report/chart.hpp>

namespace wavescale::report {

struct Tick {
  double value = 0;
  std::string label;
};

/// An axis with its ends and ticks chosen.
struct Ruler {
  Range ends;
  bool log = false;
  std::vector<Tick> ticks;

  /// 0 at the low end and 1 at the high one.
  double fraction(double value) const;
};

/// Ends on or near round numbers. The values are finite, and positive if `log`.
Ruler round_ruler(std::span<const double> values, Unit unit, bool log);
/// Hugs the values, and puts its ticks on them where they are a few settings such as 512, 1,024 and 2,048.
Ruler tight_ruler(std::span<const double> values, Unit unit, bool log);
Ruler category_ruler(std::span<const std::string> categories);

}  // namespace wavescale::report
