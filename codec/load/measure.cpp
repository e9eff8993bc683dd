#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include <wavescale/base/error.hpp>
#include <wavescale/load/layout.hpp>
#include <wavescale/load/measure.hpp>
#include <wavescale/load/threads.hpp>

namespace wavescale {
namespace {

constexpr std::size_t cells_per_task = std::size_t{1} << 16U;

struct Comparison {
  ErrorFigures errors;
  std::uint64_t finite_cells = 0;
  double min = HUGE_VAL;
  double max = -HUGE_VAL;
  // Both after scaling.
  double squares = 0;
  double worst = 0;

  void add(double exact, double decoded, double scale) {
    const bool changed = std::bit_cast<std::uint64_t>(exact) != std::bit_cast<std::uint64_t>(decoded);
    errors.changed_cells += changed ? 1 : 0;
    if (!std::isfinite(exact) || !std::isfinite(decoded)) {
      errors.changed_non_finite += changed ? 1 : 0;
      return;
    }
    const double error = std::abs(decoded - exact);
    const double scaled = std::abs(decoded * scale - exact * scale);
    ++finite_cells;
    min = std::min(min, exact);
    max = std::max(max, exact);
    squares += scaled * scaled;
    worst = std::max(worst, scaled);
    errors.abs_error = std::max(errors.abs_error, error);
    if (error > errors.rel_error * std::abs(exact) || (error > 0 && exact == 0)) {
      errors.rel_error = std::max(errors.rel_error, error / std::abs(exact));
    }
  }

  void merge(const Comparison& more) {
    errors.changed_cells += more.errors.changed_cells;
    errors.changed_non_finite += more.errors.changed_non_finite;
    errors.abs_error = std::max(errors.abs_error, more.errors.abs_error);
    errors.rel_error = std::max(errors.rel_error, more.errors.rel_error);
    finite_cells += more.finite_cells;
    min = std::min(min, more.min);
    max = std::max(max, more.max);
    squares += more.squares;
    worst = std::max(worst, more.worst);
  }
};

}  // namespace

bool ErrorFigures::meets(const Bound& bound) const {
  if (changed_non_finite > 0) {
    return false;
  }
  switch (bound.kind) {
    case Bound::Kind::lossless:
      return changed_cells == 0;
    case Bound::Kind::nrmse:
      return nrmse <= bound.value;
    case Bound::Kind::max_error:
      return max_error <= bound.value;
    case Bound::Kind::abs_error:
      return abs_error <= bound.value;
    case Bound::Kind::rel_error:
      return rel_error <= bound.value;
    default:
      return true;
  }
}

ErrorFigures measure_error(const Archive& archive, std::size_t region, MatrixView exact, unsigned threads,
                           const Archive::RowSink& also) {
  if (exact.ranks() != archive.ranks() || exact.steps() != archive.steps()) {
    throw InputError("the archive has {} ranks by {} steps, and the matrix {} by {}", archive.ranks(),
                     archive.steps(), exact.ranks(), exact.steps());
  }
  const std::size_t ranks_per_task = divide_up(cells_per_task, exact.steps());
  const double scale = archive.region(region).figures.scale();
  Comparison all;
  const auto compare = [&](std::size_t first_rank, MatrixView rows) {
    std::vector<Comparison> shares(divide_up(rows.ranks(), ranks_per_task));
    parallel_for(shares.size(), threads, [&](std::size_t task) {
      Comparison share;
      const std::size_t end = std::min((task + 1) * ranks_per_task, rows.ranks());
      for (std::size_t rank = task * ranks_per_task; rank < end; ++rank) {
        for (std::size_t step = 0; step < rows.steps(); ++step) {
          share.add(exact(first_rank + rank, step), rows(rank, step), scale);
        }
      }
      shares[task] = share;
    });
    for (const Comparison& share : shares) {
      all.merge(share);
    }
    if (also) {
      also(first_rank, rows);
    }
  };
  archive.stream(region, {}, compare, threads);
  if (all.worst > 0) {
    const double range = all.max * scale - all.min * scale;
    all.errors.nrmse = std::sqrt(all.squares / static_cast<double>(all.finite_cells)) / range;
    all.errors.max_error = all.worst / range;
  }
  return all.errors;
}

}  // namespace wavescale
