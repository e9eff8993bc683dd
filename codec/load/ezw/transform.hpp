// The dyadic 2-D transform of a column, in place, on a slab: any run of whole bands. Along steps the low band
// moves to the front of the row. Along ranks the rows stay where they are, and so with their owner: level l
// works on every 2^l-th row, and leaves its high band in the odd ones of those.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <wavescale/load/layout.hpp>
#include <wavescale/load/work.hpp>

namespace wavescale::ezw {

enum class Direction : std::uint8_t { forward, inverse };

struct Levels {
  explicit Levels(const Layout& layout);

  /// As many as halve a band evenly.
  unsigned ranks;
  /// At least as many.
  unsigned steps;

  /// How far a wrong row at the edge of a slab spreads in the inverse transform.
  std::size_t reach() const { return 4 * ((std::size_t{1} << ranks) - 1); }
};

/// One sweep over a slab.
class Stage {
 public:
  static std::size_t count(const Levels& levels) { return 5 * std::size_t{levels.ranks} + levels.steps; }
  /// The stages run in the order of their indices.
  Stage(const Levels& levels, Direction direction, std::size_t index);

  /// The slab whose edge row this stage reads: 1 for the next, -1 for the previous, 0 for none.
  int neighbour() const;
  /// The row that the slab on the other side needs from this one.
  std::span<const double> edge(MatrixView slab) const;
  /// The length of such a row.
  std::size_t width(MatrixView slab) const { return divide_up(slab.steps(), spacing_); }

  /// Without the neighbour's edge, the slab is mirrored there.
  void apply(MatrixSpan<double> slab, std::span<const double> edge, Work& work) const;

 private:
  enum class Kind : std::uint8_t { along_steps, predict, update, scale };

  void transform_rows(MatrixSpan<double> slab) const;
  void lift_rows(MatrixSpan<double> slab, std::span<const double> edge) const;
  void scale_rows(MatrixSpan<double> slab) const;

  Direction direction_;
  Kind kind_ = Kind::along_steps;
  double weight_ = 0;
  /// 2^level.
  std::size_t spacing_;
  /// Between the rows that take part.
  std::size_t row_spacing_;
};

/// All stages on a slab that has no neighbours.
void transform(MatrixSpan<double> slab, const Levels& levels, Direction direction, Work& work);

}  // namespace wavescale::ezw
