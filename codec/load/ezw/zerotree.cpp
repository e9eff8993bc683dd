#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include <wavescale/load/ezw/bits.hpp>
#include <wavescale/load/ezw/zerotree.hpp>

namespace wavescale::ezw {
namespace {

enum Symbol : std::uint8_t { zerotree_root, isolated_zero, positive, negative };

/// The coefficients of one orientation and level. One of them stands for 2^shift ranks or steps.
struct Subband {
  std::size_t first_row = 0;
  unsigned rank_shift = 0;
  std::size_t rows = 0;
  Interval columns;
  unsigned step_shift = 0;
  /// The node of its first coefficient.
  std::size_t first_node = 0;

  std::size_t size() const { return rows * columns.size(); }
};

/// A tile's coefficients as nodes, subband by subband from coarse to fine, so a parent precedes its children.
/// The parent lies at the same place in the next coarser subband of that orientation, or else in the low
/// band. Node 0 is no coefficient, but the parent of the low band.
class Tree {
 public:
  Tree(MatrixSpan<double> tile, const Levels& levels) : tile_(tile), parents_(1) {
    parents_.reserve(tile.size() + 1);
    const Subband low = subband(levels, levels.steps - 1, false, false);
    subbands_.push_back(low);
    parents_.resize(1 + low.size());
    std::array coarser{low, low, low};
    for (unsigned level = levels.steps; level-- > 0;) {
      for (unsigned orientation = 1; orientation <= (level < levels.ranks ? 3 : 1); ++orientation) {
        const Subband band = subband(levels, level, orientation >= 2, orientation % 2 == 1);
        if (band.size() > 0) {
          add(band, coarser[orientation - 1]);
          coarser[orientation - 1] = band;
        }
      }
    }
  }

  std::size_t nodes() const { return parents_.size(); }
  std::size_t parent(std::size_t node) const { return parents_[node]; }

  /// Calls `visit(node, coefficient)`.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    std::size_t node = 1;
    for (const Subband& band : subbands_) {
      for (std::size_t row = 0; row < band.rows; ++row) {
        const auto values = tile_.row(band.first_row + (row << band.rank_shift));
        for (double& coefficient : values.subspan(band.columns.begin, band.columns.size())) {
          visit(node++, coefficient);
        }
      }
    }
  }

  /// Calls `code(node)` on each node that has no zerotree root above it. It returns the node's symbol.
  template <typename Code>
  void dominant_pass(const Code& code) {
    pruned_.resize(nodes());
    for (std::size_t node = 1; node < nodes(); ++node) {
      pruned_[node].yes = pruned_[parents_[node]].yes || code(node) == zerotree_root;
    }
  }

 private:
  struct Pruned {
    bool yes = false;
  };

  Subband subband(const Levels& levels, unsigned level, bool high_in_ranks, bool high_in_steps) const {
    const std::size_t first_row = high_in_ranks ? std::size_t{1} << level : 0;
    const unsigned rank_shift = std::min(level + 1, levels.ranks);
    const std::size_t width = divide_up(tile_.steps(), std::size_t{1} << level);
    const std::size_t low_width = divide_up(width, 2);
    return {first_row,
            rank_shift,
            divide_up(tile_.ranks() - std::min(first_row, tile_.ranks()), std::size_t{1} << rank_shift),
            high_in_steps ? Interval{low_width, width} : Interval{0, low_width},
            level + 1,
            nodes()};
  }

  void add(const Subband& band, const Subband& above) {
    subbands_.push_back(band);
    for (std::size_t row = 0; row < band.rows; ++row) {
      const std::size_t row_above = std::min(row >> (above.rank_shift - band.rank_shift), above.rows - 1);
      for (std::size_t column = 0; column < band.columns.size(); ++column) {
        const std::size_t column_above =
            std::min(column >> (above.step_shift - band.step_shift), above.columns.size() - 1);
        parents_.push_back(
            static_cast<std::uint32_t>(above.first_node + row_above * above.columns.size() + column_above));
      }
    }
  }

  MatrixSpan<double> tile_;
  std::vector<Subband> subbands_;
  std::vector<std::uint32_t> parents_;
  std::vector<Pruned> pruned_;
};

/// Magnitudes count halves of the last threshold, since the last subordinate pass halves its intervals.
double unit_of(const ZerotreeCoding& coding) {
  return coding.threshold / 2;
}

/// The middle of the interval that the passes have narrowed a coefficient to.
double reconstruct(std::uint64_t magnitude, bool is_negative, double unit) {
  return magnitude < 2 ? 0 : (static_cast<double>(magnitude) + 0.5) * (is_negative ? -unit : unit);
}

}  // namespace

Bytes encode_zerotrees(MatrixSpan<double> tile, const Levels& levels, const ZerotreeCoding& coding,
                       Work& work) {
  Tree tree(tile, levels);
  const double unit = unit_of(coding);
  std::vector<std::uint64_t> magnitudes(tree.nodes());
  std::vector<Symbol> signs(tree.nodes());
  tree.for_each([&](std::size_t node, double& coefficient) {
    magnitudes[node] = static_cast<std::uint64_t>(static_cast<std::int64_t>(std::abs(coefficient) / unit));
    signs[node] = coefficient < 0 ? negative : positive;
    coefficient = reconstruct(magnitudes[node], coefficient < 0, unit);
  });
  // For each node, the thresholds at which some descendant becomes significant.
  std::vector<std::uint64_t> below(tree.nodes());
  for (std::size_t node = tree.nodes(); node-- > 1;) {
    below[tree.parent(node)] |= below[node] | std::bit_floor(magnitudes[node]);
  }
  work.samples_scanned += 3 * tile.size();

  BitWriter out;
  std::vector<std::uint64_t> significant;
  std::uint64_t symbols = 0;
  for (auto plane = static_cast<unsigned>(coding.passes); plane > 0; --plane) {
    tree.dominant_pass([&](std::size_t node) {
      Symbol symbol = ((below[node] >> plane) & 1U) != 0 ? isolated_zero : zerotree_root;
      if (magnitudes[node] >> plane == 1) {
        symbol = signs[node];
        significant.push_back(magnitudes[node]);
      }
      out.put(symbol, 2);
      ++symbols;
      return symbol;
    });
    for (const std::uint64_t magnitude : significant) {
      out.put((magnitude >> (plane - 1)) & 1U, 1);
    }
    work.samples_scanned += tile.size() + significant.size();
  }
  work.symbols_coded += symbols;
  return out.take();
}

void decode_zerotrees(ByteView bytes, const Levels& levels, const ZerotreeCoding& coding,
                      MatrixSpan<double> tile) {
  Tree tree(tile, levels);
  std::vector<std::uint64_t> magnitudes(tree.nodes());
  std::vector<Symbol> signs(tree.nodes());
  std::vector<std::uint32_t> significant;
  BitReader in(bytes);
  for (auto plane = static_cast<unsigned>(coding.passes); plane > 0; --plane) {
    tree.dominant_pass([&](std::size_t node) {
      const auto symbol = static_cast<Symbol>(in.get(2));
      if (symbol >= positive && magnitudes[node] == 0) {
        magnitudes[node] = std::uint64_t{1} << plane;
        signs[node] = symbol;
        significant.push_back(static_cast<std::uint32_t>(node));
      }
      return symbol;
    });
    for (const std::uint32_t node : significant) {
      magnitudes[node] |= std::uint64_t{in.get(1)} << (plane - 1);
    }
  }
  tree.for_each([&](std::size_t node, double& coefficient) {
    coefficient = reconstruct(magnitudes[node], signs[node] == negative, unit_of(coding));
  });
}

}  // namespace wavescale::ezw
