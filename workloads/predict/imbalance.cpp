#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <boost/math/special_functions/erf.hpp>

#include <wavescale/base/memory.hpp>
#include <wavescale/workloads/predict/imbalance.hpp>

namespace wavescale::predict {
namespace {

/// On either side. What a rank keeps up for so many steps is no noise.
constexpr std::size_t lasting_steps = 8;
constexpr std::size_t least_in_tail = 5;

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1 ? *middle : std::midpoint(*middle, *std::max_element(values.begin(), middle));
}

/// Above which that share of a normal distribution lies.
double normal_score(double share) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(2 * share);
}

}  // namespace

Imbalance::Imbalance(const Scripts& scripts, const Grid& grid, const Members& members)
    : ranks_(static_cast<std::uint32_t>(scripts.ranks.size())),
      steps_(scripts.ranks.front().steps.size() - 1),
      regions_(scripts.regions.size()) {
  require_memory(static_cast<double>(sizeof(Cell) * ranks_ * steps_ * regions_), "learning from its steps");
  add_up(scripts, members);
  for (std::size_t region = 0; region < regions_; ++region) {
    expect(region);
  }
  const std::vector<double> totals = measure();
  find_place(totals, grid, members);
  if (!is_placed_) {
    find_tail(totals, members);
  }
}

void Imbalance::add_up(const Scripts& scripts, const Members& members) {
  cells_.resize(ranks_ * steps_ * regions_);
  pool_of_.resize(ranks_ * steps_);
  std::map<std::uint64_t, std::uint32_t> numbers;
  for (const auto& [number, ranks] : members) {
    for (const int rank : ranks) {
      const Script& script = scripts.ranks[static_cast<std::size_t>(rank)];
      for (Block block{static_cast<std::uint32_t>(rank)}; block.step < steps_; ++block.step) {
        std::uint64_t digest = Random(number).next();
        for (std::uint32_t at = script.steps[block.step]; at < script.steps[block.step + 1]; ++at) {
          digest = Random(digest, script.statements[at].site, script.statements[at].region).next();
          cells_[cell_of(block, script.statements[at].region)].actual += script.seconds[at];
        }
        const std::uint32_t pool = numbers.try_emplace(digest, pools_.size()).first->second;
        pools_.resize(numbers.size());
        pools_[pool].push_back(block);
        pool_of_[block.rank * steps_ + block.step] = pool;
      }
    }
  }
  for (std::vector<Block>& pool : pools_) {
    std::ranges::stable_sort(pool, {}, &Block::step);
  }
}

void Imbalance::expect(std::size_t region) {
  std::vector<double> usual(steps_);
  for (std::uint32_t step = 0; step < steps_; ++step) {
    std::vector<double> times(ranks_);
    for (std::uint32_t rank = 0; rank < ranks_; ++rank) {
      times[rank] = cells_[cell_of({rank, step}, region)].actual;
    }
    std::erase(times, 0.0);
    usual[step] = times.empty() ? 0 : median_of(std::move(times));
  }
  for (std::uint32_t rank = 0; rank < ranks_; ++rank) {
    std::vector<std::uint32_t> steps;
    std::vector<double> shares;
    for (std::uint32_t step = 0; step < steps_; ++step) {
      if (const double actual = cells_[cell_of({rank, step}, region)].actual; actual > 0) {
        steps.push_back(step);
        shares.push_back(actual / usual[step]);
      }
    }
    for (std::size_t at = 0; at < steps.size(); ++at) {
      const std::size_t first = at - std::min(at, lasting_steps);
      const auto near =
          std::span(shares).subspan(first, std::min(at + lasting_steps + 1, shares.size()) - first);
      cells_[cell_of({rank, steps[at]}, region)].expected =
          static_cast<float>(usual[steps[at]] * median_of({near.begin(), near.end()}));
    }
  }
}

/// Returns each rank's expected total.
std::vector<double> Imbalance::measure() {
  std::vector<double> totals(ranks_);
  double squares = 0;
  for (std::size_t block = 0; block < ranks_ * steps_; ++block) {
    double surplus = 0;
    for (const Cell& cell : std::span(cells_).subspan(block * regions_, regions_)) {
      totals[block / steps_] += cell.expected;
      surplus += cell.actual - cell.expected;
    }
    squares += surplus * surplus;
  }
  const double mean = std::reduce(totals.begin(), totals.end()) / ranks_;
  if (mean > 0) {
    lasting_ = std::ranges::max(totals) / mean - 1;
    noise_ = std::sqrt(squares * static_cast<double>(steps_) / ranks_) / mean;
  }
  return totals;
}

/// By Moran's I of what the classes leave, whose deviation by chance is one over the root of the pairs.
void Imbalance::find_place(std::span<const double> totals, const Grid& grid, const Members& members) {
  std::vector<double> left(totals.size());
  for (const auto& [number, ranks] : members) {
    double mean = 0;
    for (const int rank : ranks) {
      mean += totals[static_cast<std::size_t>(rank)] / static_cast<double>(ranks.size());
    }
    for (const int rank : ranks) {
      left[static_cast<std::size_t>(rank)] = totals[static_cast<std::size_t>(rank)] - mean;
    }
  }
  double products = 0;
  double pairs = 0;
  for (int rank = 0; rank < grid.ranks(); ++rank) {
    for (std::size_t axis = 0; axis < grid.axes; ++axis) {
      if (Place next = grid.place_of(rank); ++next[axis] < grid.sides[axis]) {
        products += left[static_cast<std::size_t>(rank)] * left[static_cast<std::size_t>(grid.rank_at(next))];
        ++pairs;
      }
    }
  }
  const double variance = std::inner_product(left.begin(), left.end(), left.begin(), 0.0) / ranks_;
  is_placed_ = products > 2 * variance * std::sqrt(pairs);
  spread_ = is_placed_ || variance == 0
                ? 0
                : std::sqrt(variance) * ranks_ / std::reduce(totals.begin(), totals.end());
}

/// The median slope among the slowest eighth, against normal scores. One outlier makes no tail.
void Imbalance::find_tail(std::span<const double> totals, const Members& members) {
  std::vector<int> ranks =
      std::ranges::max_element(members, {}, [](const auto& entry) { return entry.second.size(); })->second;
  const auto total_of = [&](int rank) { return totals[static_cast<std::size_t>(rank)]; };
  std::ranges::stable_sort(ranks, std::greater(), total_of);
  if (ranks.size() < 2 * least_in_tail || total_of(ranks.front()) == 0) {
    return;
  }
  compared_ = static_cast<double>(ranks.size());
  const auto score = [&](std::size_t order) {
    return normal_score((static_cast<double>(order) + 0.5) / compared_);
  };
  std::vector<double> slopes;
  for (std::size_t lower = 1; lower < std::max(least_in_tail, ranks.size() / 8); ++lower) {
    for (std::size_t higher = 0; higher < lower; ++higher) {
      slopes.push_back((total_of(ranks[higher]) - total_of(ranks[lower])) / (score(higher) - score(lower)));
    }
  }
  slowest_ = static_cast<std::uint32_t>(ranks.front());
  tail_slope_ = median_of(std::move(slopes)) / total_of(ranks.front());
}

Imbalance::Block Imbalance::draw(Block own, std::uint32_t reach, Random& random) const {
  const std::vector<Block>& pool = pools_[pool_of_[own.rank * steps_ + own.step]];
  const auto first = std::ranges::lower_bound(pool, own.step - std::min(own.step, reach), {}, &Block::step);
  const std::span near(first, std::ranges::upper_bound(pool, own.step + reach, {}, &Block::step));
  return near[random.below(near.size())];
}

/// Noise shrinks with a shorter time, and grows with the root of a longer one.
double Imbalance::factor(Block own, Block drawn, std::size_t region) const {
  const double expected = cells_[cell_of(own, region)].expected;
  const auto [actual, its_expected] = cells_[cell_of(drawn, region)];
  if (actual == 0) {
    return 0;
  }
  const double ratio = expected / its_expected;
  return (expected + (actual - its_expected) * (ratio < 1 ? ratio : std::sqrt(ratio))) / actual;
}

double Imbalance::tail_factor(std::uint32_t rank, Random& random) const {
  if (rank != slowest_ || tail_slope_ == 0) {
    return 1;
  }
  return 1 +
         tail_slope_ *
             std::max(normal_score((1 - random.uniform()) / compared_) - normal_score(0.5 / compared_), 0.0);
}

}  // namespace wavescale::predict
