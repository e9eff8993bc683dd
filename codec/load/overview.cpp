#include <algorithm>
#include <cmath>
#include <limits>

#include <wavescale/load/layout.hpp>
#include <wavescale/load/overview.hpp>

namespace wavescale {

Overview::Overview(std::size_t ranks, std::size_t steps, std::size_t box_side)
    : ranks_(ranks), side_(box_side), boxes_(divide_up(steps, box_side)) {}

Matrix Overview::add(MatrixView rows) {
  const std::size_t end = ranks_seen_ + rows.ranks();
  Matrix means((end == ranks_ ? divide_up(end, side_) : end / side_) - ranks_seen_ / side_, boxes_.size());
  std::size_t completed = 0;
  for (std::size_t rank = 0; rank < rows.ranks(); ++rank) {
    for (std::size_t box = 0; box < boxes_.size(); ++box) {
      for (const double value :
           rows.row(rank).subspan(box * side_, std::min(side_, rows.steps() - box * side_))) {
        if (std::isfinite(value)) {
          boxes_[box].sum += Sum(value);
          ++boxes_[box].finite_cells;
        }
      }
    }
    ++ranks_seen_;
    if (ranks_seen_ % side_ == 0 || ranks_seen_ == ranks_) {
      std::ranges::transform(boxes_, means.row(completed++).begin(), [](const Box& box) {
        return box.finite_cells == 0 ? std::numeric_limits<double>::quiet_NaN()
                                     : (box.sum / static_cast<double>(box.finite_cells)).value();
      });
      std::ranges::fill(boxes_, Box{});
    }
  }
  return means;
}

}  // namespace wavescale
