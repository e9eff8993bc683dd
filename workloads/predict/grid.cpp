#include <algorithm>
#include <bit>
#include <span>

#include <fmt/format.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/workloads/predict/grid.hpp>

namespace wavescale::predict {
namespace {

void add_grids(Grid grid, std::size_t axis, int left, std::vector<Grid>& found) {
  if (axis + 1 >= std::min(grid.axes, most_axes)) {
    grid.sides[axis] = left;
    found.push_back(grid);
    return;
  }
  for (int side = 1; side <= left / side; ++side) {
    if (left % side == 0) {
      grid.sides[axis] = side;
      add_grids(grid, axis + 1, left / side, found);
    }
    if (left % side == 0 && left / side != side) {
      grid.sides[axis] = left / side;
      add_grids(grid, axis + 1, side, found);
    }
  }
}

}  // namespace

std::vector<Axes> Grid::lines() const {
  std::vector<Axes> found;
  for (std::size_t axis = 0; axis < axes && axes > 1; ++axis) {
    found.push_back(1U << axis);
  }
  found.push_back(whole());
  return found;
}

Axes Grid::between(int one, int other) const {
  Axes found = 0;
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    found |= one % sides[axis] != other % sides[axis] ? 1U << axis : 0;
    one /= sides[axis];
    other /= sides[axis];
  }
  return found;
}

int Grid::size(Axes along) const {
  int size = 1;
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    size *= has_axis(along, axis) ? sides[axis] : 1;
  }
  return size;
}

int Grid::index(Axes along, const Place& place) const {
  int index = 0;
  for (std::size_t axis = most_axes; axis-- > 0;) {
    index = has_axis(along, axis) ? index * sides[axis] + place[axis] : index;
  }
  return index;
}

Place Grid::with_index(Axes along, Place place, int index) const {
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    if (has_axis(along, axis)) {
      place[axis] = index % sides[axis];
      index /= sides[axis];
    }
  }
  return place;
}

std::string Grid::text() const {
  return fmt::to_string(fmt::join(std::span(sides).first(axes), "x"));
}

std::vector<Grid> grids_of(int ranks, std::size_t axes) {
  std::vector<Grid> found;
  add_grids({.axes = axes}, 0, ranks, found);
  return found;
}

Grid parse_grid(std::string_view text) {
  std::string plain = lower_case(text);
  std::ranges::replace_if(plain, [](char letter) { return letter == ',' || letter == '*'; }, 'x');
  Grid grid{.axes = 0};
  for (const std::string_view piece : split(plain, 'x')) {
    const int side = parse_number<int>(trim(piece)).value_or(0);
    if (side < 1 || grid.axes == most_axes || side > INT32_MAX / grid.ranks()) {
      throw InputError(R"("{}" is no grid; give up to {} sides, as in 8x8x16)", text, most_axes);
    }
    grid.sides[grid.axes++] = side;
  }
  return grid;
}

int Turns::on(const Grid& grid) const {
  const int size = grid.size(axes);
  if (kind == Kind::doublings) {
    return static_cast<int>(std::bit_width(static_cast<unsigned>(size - 1)));
  }
  return kind == Kind::each ? size : size - 1;
}

std::vector<Turns> turns_on(const Grid& grid) {
  std::vector<Turns> found;
  for (const Axes line : grid.lines()) {
    for (const Turns::Kind kind : {Turns::Kind::each, Turns::Kind::each_other, Turns::Kind::doublings}) {
      found.push_back({kind, line});
    }
  }
  return found;
}

}  // namespace wavescale::predict
