#include <algorithm>
#include <bit>
#include <cmath>

#include <wavescale/base/error.hpp>
#include <wavescale/load/tile/non_finite.hpp>

namespace wavescale {
namespace {

constexpr std::uint64_t quiet_nan = 0x7FF8'0000'0000'0000;

}  // namespace

NonFiniteCells::NonFiniteCells(MatrixView matrix) {
  std::size_t cell = 0;
  for (std::size_t rank = 0; rank < matrix.ranks(); ++rank) {
    for (const double value : matrix.row(rank)) {
      if (!std::isfinite(value)) {
        const auto bits = std::bit_cast<std::uint64_t>(value);
        if (runs_.empty() || runs_.back().cells.end != cell || runs_.back().bits != bits) {
          runs_.push_back({{cell, cell}, bits});
        }
        ++runs_.back().cells.end;
      }
      ++cell;
    }
  }
}

NonFiniteCells::NonFiniteCells(ByteReader& in, std::size_t size) {
  Run run{{}, quiet_nan};
  for (std::uint64_t left = in.get_varint(); left > 0; --left) {
    const std::uint64_t gap = in.get_varint();
    const std::uint64_t code = in.get_varint();
    const std::uint64_t length = code / 2 + 1;
    if (code % 2 == 1) {
      run.bits = in.get<std::uint64_t>();
    }
    const std::size_t room = size - run.cells.end;
    if (gap > room || length > room - gap || std::isfinite(std::bit_cast<double>(run.bits))) {
      throw InputError("the data is corrupt: its list of NaN and infinite cells does not fit the matrix");
    }
    run.cells = {run.cells.end + gap, run.cells.end + gap + length};
    runs_.push_back(run);
  }
}

void NonFiniteCells::write(ByteWriter& out) const {
  out.put_varint(runs_.size());
  Run previous{{}, quiet_nan};
  for (const Run& run : runs_) {
    const bool new_bits = run.bits != previous.bits;
    out.put_varint(run.cells.begin - previous.cells.end);
    out.put_varint((run.cells.size() - 1) * 2 + (new_bits ? 1 : 0));
    if (new_bits) {
      out.put(run.bits);
    }
    previous = run;
  }
}

std::size_t NonFiniteCells::count() const {
  std::size_t count = 0;
  for (const Run& run : runs_) {
    count += run.cells.size();
  }
  return count;
}

Matrix NonFiniteCells::filled(MatrixView matrix) const {
  Matrix copy(matrix.ranks(), matrix.steps());
  for (std::size_t rank = 0; rank < matrix.ranks(); ++rank) {
    std::ranges::copy(matrix.row(rank), copy.row(rank).begin());
  }
  const std::span<double> values = copy.values();
  const auto first = std::ranges::find_if(values, [](double value) { return std::isfinite(value); });
  const double first_finite = first == values.end() ? 0.0 : *first;
  for (const Run& run : runs_) {
    const double stand_in = run.cells.begin == 0 ? first_finite : values[run.cells.begin - 1];
    std::ranges::fill(values.subspan(run.cells.begin, run.cells.size()), stand_in);
  }
  return copy;
}

void NonFiniteCells::restore(MatrixSpan<double> matrix) const {
  for (const Run& run : runs_) {
    for (std::size_t cell = run.cells.begin; cell < run.cells.end; ++cell) {
      matrix(cell / matrix.steps(), cell % matrix.steps()) = std::bit_cast<double>(run.bits);
    }
  }
}

}  // namespace wavescale
