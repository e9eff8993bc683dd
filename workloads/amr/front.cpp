#include <algorithm>
#include <cmath>

#include <wavescale/base/random.hpp>
#include <wavescale/workloads/amr/front.hpp>

namespace wavescale::amr {
namespace {

constexpr int most_fronts = 64;

/// Reflects a coordinate back and forth between 0 and 1.
double bounce(double free) {
  return std::abs(free - 2 * std::round(free / 2));
}

Front random_front(Random random) {
  Front front{.radius = 0.15 + 0.15 * random.uniform()};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    front.centre[axis] = 0.2 + 0.6 * random.uniform();
    const double speed = 0.002 + 0.004 * random.uniform();
    front.velocity[axis] = random.below(2) == 0 ? speed : -speed;
  }
  return front;
}

Point read_point(const Options& options, std::string_view key, Limits limits) {
  const std::vector<double> numbers = options.numbers(key, limits);
  if (numbers.size() != 3) {
    options.refuse(key, "must be three numbers, for x, y and z");
  }
  return {numbers[0], numbers[1], numbers[2]};
}

}  // namespace

bool Shell::crosses_cube(const Point& corner, double side) const {
  double nearest = 0;
  double farthest = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double from_middle = std::abs(corner[axis] + side / 2 - centre[axis]);
    const double near = std::max(0.0, from_middle - side / 2);
    const double far = from_middle + side / 2;
    nearest += near * near;
    farthest += far * far;
  }
  return nearest <= radius * radius && radius * radius <= farthest;
}

Shell Front::at(int step, const Point& domain) const {
  Shell shell{.radius = std::max(0.0, radius + growth * step) * std::ranges::min(domain)};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    shell.centre[axis] = bounce(centre[axis] + velocity[axis] * step) * domain[axis];
  }
  return shell;
}

std::vector<Front> read_fronts(const Options& options, std::uint64_t seed) {
  std::vector<Front> fronts;
  if (!options.is_list("fronts")) {
    for (int left = options.count("fronts", {0, most_fronts}, 2); left > 0; --left) {
      fronts.push_back(random_front(Random(seed, fronts.size())));
    }
    return fronts;
  }
  for (const Options& front : options.objects("fronts")) {
    fronts.push_back({read_point(front, "center", {0, 1}),
                      front.has("velocity") ? read_point(front, "velocity", {-1, 1}) : Point(),
                      front.number("radius", {0, 10}), front.number("growth", {-1, 1}, 0)});
  }
  if (fronts.size() > most_fronts) {
    options.refuse("fronts", "there are more than " + std::to_string(most_fronts));
  }
  return fronts;
}

}  // namespace wavescale::amr
