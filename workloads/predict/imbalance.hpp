// A recording's computing, split into what lasts and what is noise. A rank's expected time in a region and
// step is the step's median times the rank's running median of its own share.
#pragma once

#include <wavescale/base/random.hpp>
#include <wavescale/workloads/predict/classes.hpp>

namespace wavescale::predict {

class Imbalance {
 public:
  /// One step of one recorded rank.
  struct Block {
    std::uint32_t rank = 0;
    std::uint32_t step = 0;
  };

  Imbalance(const Scripts& scripts, const Grid& grid, const Members& members);

  /// Among those of the same class that have the same calls, up to `reach` steps away.
  Block draw(Block own, std::uint32_t reach, Random& random) const;
  /// For the drawn block's times in the region, so that it has its own noise on the other's expected time.
  double factor(Block own, Block drawn, std::size_t region) const;
  /// For a copy of a rank. Where slow ranks lie anywhere, copies of the slowest go on along the tail of their
  /// spread.
  double tail_factor(std::uint32_t rank, Random& random) const;

  /// Whether neighbours are more alike than chance would have it.
  bool is_placed() const { return is_placed_; }
  // Of the ranks' whole work, as shares of its mean.
  /// The slowest rank's lasting excess, and the deviation that neither class nor place explains.
  double lasting() const { return lasting_; }
  double spread() const { return spread_; }
  /// The deviation of a rank's step from what is expected.
  double noise() const { return noise_; }

 private:
  struct Cell {
    float actual = 0;
    float expected = 0;
  };

  std::size_t cell_of(Block block, std::size_t region) const {
    return (block.rank * steps_ + block.step) * regions_ + region;
  }
  void add_up(const Scripts& scripts, const Members& members);
  void expect(std::size_t region);
  std::vector<double> measure();
  void find_place(std::span<const double> totals, const Grid& grid, const Members& members);
  void find_tail(std::span<const double> totals, const Members& members);

  std::uint32_t ranks_;
  std::size_t steps_;
  std::size_t regions_;
  std::vector<Cell> cells_;
  std::vector<std::vector<Block>> pools_;
  std::vector<std::uint32_t> pool_of_;

  bool is_placed_ = false;
  double lasting_ = 0;
  double spread_ = 0;
  double noise_ = 0;
  /// Of the largest class: its size, its slowest rank, and the share of that which a normal deviation adds.
  double compared_ = 1;
  std::uint32_t slowest_ = 0;
  double tail_slope_ = 0;
};

}  // namespace wavescale::predict
