#include <algorithm>
#include <bit>
#include <vector>

#include <wavescale/load/ezw/lifting.hpp>
#include <wavescale/load/ezw/transform.hpp>

namespace wavescale::ezw {
namespace {

/// What the paper's 32 rows a process give. Thinner bands still get as many along steps.
constexpr unsigned least_step_levels = 5;
/// Along steps, four liftings along ranks, and the scaling.
constexpr std::size_t stages_per_level = 6;

}  // namespace

Levels::Levels(const Layout& layout)
    : ranks(std::min<unsigned>(std::countr_zero(layout.tile.ranks), std::bit_width(layout.ranks - 1))),
      steps(std::max(ranks, least_step_levels)) {}

Stage::Stage(const Levels& levels, Direction direction, std::size_t index) : direction_(direction) {
  const bool forward = direction == Direction::forward;
  index = forward ? index : count(levels) - 1 - index;
  const std::size_t two_dimensional = stages_per_level * levels.ranks;
  const std::size_t level =
      index < two_dimensional ? index / stages_per_level : levels.ranks + index - two_dimensional;
  const std::size_t within = index < two_dimensional ? index % stages_per_level : 0;
  spacing_ = std::size_t{1} << level;
  row_spacing_ = std::min(spacing_, std::size_t{1} << levels.ranks);
  if (within == stages_per_level - 1) {
    kind_ = Kind::scale;
  } else if (within > 0) {
    kind_ = within % 2 == 1 ? Kind::predict : Kind::update;
    weight_ = forward ? lifting_weights[within - 1] : -lifting_weights[within - 1];
  }
}

int Stage::neighbour() const {
  return (kind_ == Kind::predict ? 1 : 0) - (kind_ == Kind::update ? 1 : 0);
}

std::span<const double> Stage::edge(MatrixView slab) const {
  return slab.row(kind_ == Kind::predict ? 0 : slab.ranks() - row_spacing_).first(width(slab));
}

void Stage::apply(MatrixSpan<double> slab, std::span<const double> edge, Work& work) const {
  if (neighbour() != 0) {
    lift_rows(slab, edge);
    return;
  }
  if (kind_ == Kind::scale) {
    scale_rows(slab);
  } else if (width(slab) > 1) {
    transform_rows(slab);
  }
  work.samples_transformed += divide_up(slab.ranks(), row_spacing_) * width(slab);
}

void Stage::transform_rows(MatrixSpan<double> slab) const {
  std::vector<double> scratch(width(slab));
  for (std::size_t row = 0; row < slab.ranks(); row += row_spacing_) {
    (direction_ == Direction::forward ? analyse : synthesise)(slab.row(row).first(scratch.size()), scratch);
  }
}

void Stage::lift_rows(MatrixSpan<double> slab, std::span<const double> edge) const {
  const double* const beyond = edge.empty() ? nullptr : edge.data();
  const bool predict = kind_ == Kind::predict;
  for (std::size_t row = predict ? row_spacing_ : 0; row < slab.ranks(); row += 2 * row_spacing_) {
    const double* before = row == 0 ? beyond : slab.row(row - row_spacing_).data();
    const double* after = predict ? beyond : nullptr;
    if (row + row_spacing_ < slab.ranks()) {
      after = slab.row(row + row_spacing_).data();
    }
    lift(slab.row(row).first(width(slab)), before ? before : after, after ? after : before, weight_);
  }
}

void Stage::scale_rows(MatrixSpan<double> slab) const {
  bool grows = direction_ == Direction::forward;
  for (std::size_t row = 0; row < slab.ranks(); row += row_spacing_, grows = !grows) {
    scale(slab.row(row).first(width(slab)), grows ? low_gain : 1 / low_gain);
  }
}

void transform(MatrixSpan<double> slab, const Levels& levels, Direction direction, Work& work) {
  for (std::size_t index = 0; index < Stage::count(levels); ++index) {
    Stage(levels, direction, index).apply(slab, {}, work);
  }
}

}  // namespace wavescale::ezw
