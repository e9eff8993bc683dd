// Statistics of a stream of intervals, in constant memory, by Welford's updates. What the data leave
// undefined is NaN.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace wavescale::intervals {

class Moments {
 public:
  void add(double value) {
    const double step = value - mean_;
    mean_ += step / static_cast<double>(++count_);
    squares_ += step * (value - mean_);
  }

  std::uint64_t count() const { return count_; }
  double mean() const { return count_ > 0 ? mean_ : NAN; }
  /// The sum of squared distances from the mean.
  double squares() const { return squares_; }
  double deviation() const { return count_ > 1 ? std::sqrt(squares_ / static_cast<double>(count_)) : NAN; }

 private:
  std::uint64_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

class Tally {
 public:
  /// `previous` is the same rank's interval before this one, or NaN.
  void add(double previous, double interval) {
    all_.add(interval);
    zeros_ += interval == 0 ? 1 : 0;
    if (!std::isnan(previous)) {
      const double step = earlier_.count() > 0 ? previous - earlier_.mean() : 0;
      earlier_.add(previous);
      later_.add(interval);
      products_ += step * (interval - later_.mean());
    }
  }

  std::uint64_t count() const { return all_.count(); }
  std::uint64_t zeros() const { return zeros_; }
  double mean() const { return all_.mean(); }
  double dispersion() const { return all_.deviation() / mean(); }
  /// Goh and Barabási's: -1 for a clock's ticks, 0 for a Poisson process, and up to 1.
  double burstiness() const { return (dispersion() - 1) / (dispersion() + 1); }
  /// Pearson's correlation of consecutive intervals. Two pairs would always give -1 or 1.
  double memory() const {
    const double scale = std::sqrt(earlier_.squares()) * std::sqrt(later_.squares());
    return earlier_.count() > 2 && scale > 0 ? std::clamp(products_ / scale, -1.0, 1.0) : NAN;
  }

 private:
  Moments all_;
  Moments earlier_;
  Moments later_;
  double products_ = 0;
  std::uint64_t zeros_ = 0;
};

}  // namespace wavescale::intervals
