// How the suite's programs turn flops into time.
#pragma once

#include <array>
#include <cstddef>

#include <wavescale/workloads/workload.hpp>

namespace wavescale {

struct Pace {
  /// Reads `noise`, and `efficiency`: the share of the core's peak speed that the program reaches.
  Pace(const Options& options, const Scale& scale, double usual_efficiency)
      : flops_per_second(scale.core_speed * options.number("efficiency", {1e-6, 1e6}, usual_efficiency)),
        jitter(options, scale.seed) {}

  double flops_per_second;
  Jitter jitter;
};

/// One rank's computing in one step. A region may be entered many times, and its load is their sum.
class StepWork {
 public:
  StepWork(const Pace& pace, Comm& comm, LoadLog& log, int step)
      : pace_(&pace), comm_(&comm), log_(&log), step_(step) {}

  Comm::Operation operator()(int region, double flops) {
    Entered& entered = regions_.at(static_cast<std::size_t>(region));
    if (entered.times == 0) {
      entered.flop_seconds = pace_->jitter.factor(comm_->rank(), region, step_) / pace_->flops_per_second;
    }
    return log_->add_work(*comm_, region, step_, entered.times++, flops * entered.flop_seconds);
  }

 private:
  struct Entered {
    int times = 0;
    double flop_seconds = 0;
  };

  const Pace* pace_;
  Comm* comm_;
  LoadLog* log_;
  int step_;
  std::array<Entered, 3> regions_{};
};

}  // namespace wavescale
