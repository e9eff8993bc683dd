#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <wavescale/report/chart.hpp>

namespace wavescale::report {

double PowerLaw::operator()(double at) const {
  return factor * std::pow(at, exponent);
}

std::optional<PowerLaw> fit_power_law(std::span<const Point> points) {
  std::vector<Point> logs;
  Range span{HUGE_VAL, 0};
  Point sum;
  for (const Point& point : points) {
    if (std::isfinite(std::log(point.x)) && std::isfinite(std::log(point.y))) {
      logs.push_back({std::log(point.x), std::log(point.y)});
      span = {std::min(span.low, point.x), std::max(span.high, point.x)};
      sum = {sum.x + logs.back().x, sum.y + logs.back().y};
    }
  }
  if (logs.empty() || std::log(span.low) == std::log(span.high)) {
    return std::nullopt;
  }
  const auto count = static_cast<double>(logs.size());
  const Point mean{sum.x / count, sum.y / count};
  double scatter = 0;
  double together = 0;
  for (const Point& point : logs) {
    scatter += (point.x - mean.x) * (point.x - mean.x);
    together += (point.x - mean.x) * (point.y - mean.y);
  }
  const double exponent = together / scatter;
  double residue = 0;
  for (const Point& point : logs) {
    residue += std::pow(point.y - mean.y - exponent * (point.x - mean.x), 2);
  }
  return PowerLaw{exponent, std::exp(mean.y - exponent * mean.x),
                  logs.size() > 2 ? std::optional(std::sqrt(residue / (count - 2) / scatter)) : std::nullopt,
                  logs.size(), span};
}

std::string show_exponent(const PowerLaw& law) {
  // Adding 0 keeps a flat line from reading "-0.00".
  const auto fixed = [](double value, int places) {
    return fmt::format("{:.{}f}", std::round(value * std::pow(10, places)) / std::pow(10, places) + 0.0,
                       places);
  };
  if (!law.standard_error) {
    return fixed(law.exponent, 2);
  }
  const int places = *law.standard_error < 0.02 ? 3 : 2;
  return fmt::format("{} ± {}", fixed(law.exponent, places), fixed(*law.standard_error, places));
}

}  // namespace wavescale::report
