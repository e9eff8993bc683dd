#include <algorithm>
#include <cmath>

#include <wavescale/load/layout.hpp>
#include <wavescale/report/load/heat_map_builder.hpp>
#include <wavescale/report/packing.hpp>

namespace wavescale::report {
namespace {

/// Keep a value to within 0.013%, which is beyond the three digits shown.
constexpr int usual_bits = 12;
/// A map of so few has room for all digits before the point.
constexpr std::size_t few_boxes = 1U << 14U;
constexpr std::size_t row_layers = 4;

/// Whether it should replace what is kept, which is NaN at first.
bool exceeds(double value, double kept) {
  return std::isnan(kept) ? !std::isnan(value) : value > kept;
}

/// The leading digits that all of a region's values may have in common, as those near 116.32 do.
int common_digits(const Figures& figures) {
  const double range = figures.max.value - figures.min.value;
  const double size = std::max(figures.max.value, -figures.min.value);
  return range > 0 ? static_cast<int>(std::clamp(std::log10(size / range), 0.0, 12.0)) : 0;
}

}  // namespace

void HeatMapBuilder::Mean::add(double value) {
  sum += Sum(value);
  ++count;
}

double HeatMapBuilder::Mean::value() const {
  return count == 0 ? NAN : (sum / count).value();
}

HeatMapBuilder::HeatMapBuilder(std::size_t ranks, std::size_t steps, const Figures& figures, bool with_errors,
                               std::size_t most_values)
    : map_{.ranks = ranks, .steps = steps},
      figures_(figures),
      with_errors_(with_errors),
      rows_(ranks),
      columns_(steps) {
  while (values() > most_values && rows_ * columns_ > 1) {
    (rows_ > columns_ ? map_.box_ranks : map_.box_steps) *= 2;
    rows_ = divide_up(ranks, map_.box_ranks);
    columns_ = divide_up(steps, map_.box_steps);
  }
  for (auto* layer : {&largest_, &places_, &means_, &busiest_, &errors_}) {
    layer->assign(rows_ * columns_, NAN);
  }
  for (auto* layer : {&largest_totals_, &mean_totals_, &busiest_ranks_}) {
    layer->assign(rows_, NAN);
  }
  open_means_.resize(columns_);
}

std::size_t HeatMapBuilder::values() const {
  const std::size_t layers = 1 + (map_.box_ranks * map_.box_steps > 1 ? 2 : 0) +
                             (map_.box_ranks > 1 ? 1 : 0) + (with_errors_ ? 1 : 0);
  return rows_ * (columns_ * layers + row_layers);
}

void HeatMapBuilder::add(const analysis::SeenRank& seen, std::span<const double> exact) {
  const std::size_t row = seen.rank / map_.box_ranks;
  // A lossy archive may make another rank's total equal to the exact largest.
  const bool is_busiest = seen.rank == figures_.busiest_rank || exceeds(seen.total, largest_totals_[row]);
  if (is_busiest) {
    largest_totals_[row] = seen.total;
    busiest_ranks_[row] = static_cast<double>(seen.rank % map_.box_ranks);
  }
  if (!std::isnan(seen.total)) {
    open_total_.add(seen.total);
  }
  add_cells(seen, is_busiest);
  for (std::size_t step = 0; step < exact.size(); ++step) {
    double& kept = errors_[row * columns_ + step / map_.box_steps];
    const double error = std::abs(seen.decoded[step] - exact[step]);
    kept = exceeds(error, kept) ? error : kept;
  }
  if ((seen.rank + 1) % map_.box_ranks == 0 || seen.rank + 1 == map_.ranks) {
    close_row(row);
  }
}

void HeatMapBuilder::add_cells(const analysis::SeenRank& seen, bool is_busiest) {
  const std::size_t first_box = seen.rank / map_.box_ranks * columns_;
  const std::size_t first_place = seen.rank % map_.box_ranks * map_.box_steps;
  const bool has_maximum = seen.rank == figures_.max.rank;
  for (std::size_t column = 0; column < columns_; ++column) {
    const std::size_t box = first_box + column;
    const std::size_t begin = column * map_.box_steps;
    double own_largest = NAN;
    for (std::size_t step = begin; step < std::min(begin + map_.box_steps, map_.steps); ++step) {
      const double load = seen.loads[step];
      if (!std::isfinite(load)) {
        continue;
      }
      open_means_[column].add(load);
      own_largest = exceeds(load, own_largest) ? load : own_largest;
      if (exceeds(load, largest_[box]) || (has_maximum && step == figures_.max.step)) {
        largest_[box] = load;
        places_[box] = static_cast<double>(first_place + step - begin);
      }
    }
    if (is_busiest) {
      busiest_[box] = own_largest;
    }
  }
}

void HeatMapBuilder::close_row(std::size_t row) {
  std::ranges::transform(open_means_, &means_[row * columns_], &Mean::value);
  std::ranges::fill(open_means_, Mean());
  mean_totals_[row] = std::exchange(open_total_, {}).value();
}

std::vector<double> HeatMapBuilder::commonest_classes(std::span<const analysis::RankClass> classes) const {
  std::vector<double> commonest(rows_, NAN);
  std::vector<std::size_t> most(rows_);
  for (std::size_t index = 0; index < classes.size(); ++index) {
    std::vector<std::size_t> members(rows_);
    for (const Interval& run : classes[index].members) {
      for (std::size_t rank = run.begin; rank < run.end; ++rank) {
        ++members[rank / map_.box_ranks];
      }
    }
    for (std::size_t row = 0; row < rows_; ++row) {
      if (members[row] > most[row]) {
        most[row] = members[row];
        commonest[row] = static_cast<double>(index);
      }
    }
  }
  return commonest;
}

HeatMap HeatMapBuilder::finish(std::span<const analysis::RankClass> classes) const {
  HeatMap map = map_;
  map.digits += common_digits(figures_);
  const double largest =
      std::max({figures_.max.value, -figures_.min.value, figures_.largest_rank_total.value(), 1.0});
  const int whole_bits = largest_.size() <= few_boxes ? std::min(std::ilogb(largest), all_bits) + 1 : 0;
  const int bits = map.bits =
      std::min(std::max(usual_bits + common_digits(figures_) * 10 / 3, whole_bits), all_bits);
  map.layers["largest"] = pack(largest_, bits);
  map.layers["largestTotal"] = pack(largest_totals_, bits);
  if (map.box_ranks * map.box_steps > 1) {
    map.layers["mean"] = pack(means_, bits);
    map.layers["place"] = pack(places_, all_bits);
  }
  if (map.box_ranks > 1) {
    map.layers["busiest"] = pack(busiest_, bits);
    map.layers["meanTotal"] = pack(mean_totals_, bits);
    map.layers["busiestRank"] = pack(busiest_ranks_, all_bits);
  }
  if (with_errors_) {
    map.layers["error"] = pack(errors_, usual_bits);
  }
  if (classes.size() > 1) {
    map.layers["rankClass"] = pack(commonest_classes(classes), all_bits);
  }
  return map;
}

}  // namespace wavescale::report
