// Two ways to land just under a budget of squared error: by trying quanta in turn, and by changing the
// quantum a few times within one pass.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace wavescale::tile_codec {

/// Closes in on the coarsest quantum within the budget. Each one that fits is coarser than the last.
class QuantumSearch {
 public:
  /// It is content with leaving `slack` of the budget unused, and aims at half of that.
  QuantumSearch(double first, double slack) : next_(first), slack_(slack) {}

  double next() const { return next_; }
  /// `used` is the share of the budget that `next()` took.
  void learn(double used);
  bool settled() const { return fits_.used > 1 - slack_ || too_coarse_.quantum < 1.002 * fits_.quantum; }

 private:
  struct Try {
    double quantum = 0;
    double used = 0;
  };

  double next_;
  double slack_;
  Try last_;
  Try fits_;
  Try too_coarse_{std::numeric_limits<double>::infinity()};
};

/// How a plane's squared error grows with the quantum, near one quantum.
struct ErrorLaw {
  double quantum = 1;
  double exponent = 2;

  /// From a pass that had this squared error for each cell. Where most residuals are zero it grows slowly.
  static ErrorLaw measured(double quantum, double mean_square);

  double growth(double other_quantum) const;
  /// The quantum that multiplies the error by `growth`, within reach of this one and at most `most`.
  std::int32_t quantum_for(double growth, std::int32_t most) const;
};

class Steering {
 public:
  /// `plan` is the squared error that each diagonal is expected to have at the law's quantum.
  Steering(double budget, std::vector<double> plan, ErrorLaw law, std::int32_t most_quantum);

  /// For the next diagonal.
  std::int32_t quantum() const { return quantum_; }
  /// Books that diagonal's error, or refuses it and lowers the quantum. A quantum of 1 has no error.
  bool accept(double error);

 private:
  void aim();

  double budget_;
  std::vector<double> plan_;
  ErrorLaw law_;
  std::int32_t most_quantum_;
  std::int32_t quantum_ = 0;
  double growth_ = 1;
  std::size_t diagonal_ = 0;
  double spent_ = 0;
  double expected_ = 0;
  double plan_left_;
  double next_aim_ = 0;
};

}  // namespace wavescale::tile_codec
