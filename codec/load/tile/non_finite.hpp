// Cells that are NaN or infinite, kept bit for bit beside a coder that sees only finite values:
//
//     const NonFiniteCells cells(matrix);          const NonFiniteCells cells(in, matrix.size());
//     cells.write(out);                            decode(in, matrix);
//     encode(cells.filled(matrix), out);           cells.restore(matrix);
#pragma once

#include <cstdint>
#include <vector>

#include <wavescale/base/bytes.hpp>
#include <wavescale/base/matrix.hpp>

namespace wavescale {

class NonFiniteCells {
 public:
  NonFiniteCells() = default;
  explicit NonFiniteCells(MatrixView matrix);
  /// Reads what `write` wrote for a matrix of `size` cells. Throws InputError on anything else.
  NonFiniteCells(ByteReader& in, std::size_t size);

  void write(ByteWriter& out) const;
  std::size_t count() const;

  /// A copy in which each such cell repeats the finite cell before it, which is cheap to code and leaves the
  /// range as it is. A matrix without a finite cell gives zeros.
  Matrix filled(MatrixView matrix) const;
  void restore(MatrixSpan<double> matrix) const;

 private:
  /// Cells with the same bits that follow each other, counted rank after rank.
  struct Run {
    Interval cells;
    std::uint64_t bits = 0;
  };

  std::vector<Run> runs_;
};

}  // namespace wavescale
