#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace wavescale {

/// Half-open interval of ranks or steps.
struct Interval {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool operator==(const Interval&) const = default;
};

/// A borrowed window of ranks by steps. The steps of one rank are contiguous.
template <typename Value>
class MatrixSpan {
 public:
  MatrixSpan() = default;
  MatrixSpan(Value* data, std::size_t ranks, std::size_t steps) : MatrixSpan(data, ranks, steps, steps) {}
  MatrixSpan(Value* data, std::size_t ranks, std::size_t steps, std::size_t stride)
      : data_(data), ranks_(ranks), steps_(steps), stride_(stride) {}

  operator MatrixSpan<const Value>() const { return {data_, ranks_, steps_, stride_}; }

  std::size_t ranks() const { return ranks_; }
  std::size_t steps() const { return steps_; }
  std::size_t size() const { return ranks_ * steps_; }
  std::size_t stride() const { return stride_; }

  Value& operator()(std::size_t rank, std::size_t step) const { return data_[rank * stride_ + step]; }
  std::span<Value> row(std::size_t rank) const { return {data_ + rank * stride_, steps_}; }
  MatrixSpan window(Interval ranks, Interval steps) const {
    return {data_ + ranks.begin * stride_ + steps.begin, ranks.size(), steps.size(), stride_};
  }

 private:
  Value* data_ = nullptr;
  std::size_t ranks_ = 0;
  std::size_t steps_ = 0;
  std::size_t stride_ = 0;
};

using MatrixView = MatrixSpan<const double>;

/// Ranks by steps, owned.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t ranks, std::size_t steps, double fill = 0.0)
      : ranks_(ranks), steps_(steps), values_(ranks * steps, fill) {}

  operator MatrixView() const { return view(); }
  MatrixView view() const { return {values_.data(), ranks_, steps_}; }
  MatrixSpan<double> span() { return {values_.data(), ranks_, steps_}; }

  std::size_t ranks() const { return ranks_; }
  std::size_t steps() const { return steps_; }
  std::size_t size() const { return values_.size(); }

  double& operator()(std::size_t rank, std::size_t step) { return values_[rank * steps_ + step]; }
  double operator()(std::size_t rank, std::size_t step) const { return values_[rank * steps_ + step]; }
  std::span<double> row(std::size_t rank) { return span().row(rank); }
  std::span<const double> row(std::size_t rank) const { return view().row(rank); }
  std::span<double> values() { return values_; }
  std::span<const double> values() const { return values_; }

  bool operator==(const Matrix&) const = default;

 private:
  std::size_t ranks_ = 0;
  std::size_t steps_ = 0;
  std::vector<double> values_;
};

}  // namespace wavescale
