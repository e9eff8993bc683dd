// Conjugate gradients without a preconditioner, on the 27-point matrix of a 3-D mesh. A step is an iteration.
#include <wavescale/workloads/kinds.hpp>
#include <wavescale/workloads/suite/cartesian.hpp>
#include <wavescale/workloads/suite/step_work.hpp>

namespace wavescale {
namespace {

class ConjugateGradient final : public Workload {
 public:
  ConjugateGradient(const Options& options, const Scale& scale)
      : Workload(scale.required_ranks(), scale.steps.value_or(default_steps), {"matvec", "dot", "axpy"}),
        pace_(options, scale, 0.05),
        ghosts_{.cells = options.count("cells", {1, 1024}, 24), .diagonals = true},
        sides_(factor_into_box(ranks())) {}

  TrafficEstimate traffic() const override {
    return {.messages_per_step = ghosts_.neighbours(),
            .allreduces_per_step = 2,
            .message_bytes = ghosts_.face_bytes(),
            .neighbours = ghosts_.neighbours()};
  }

  Task<> run(Comm& comm, LoadLog& log) override {
    const Cartesian grid(sides_, comm.rank(), Boundary::walls);
    const double rows = cube(ghosts_.cells);
    const double nonzeros = nonzeros_of(grid);
    for (int step = 0; step < steps(); ++step) {
      StepWork work(pace_, comm, log, step);
      co_await exchange_ghosts(comm, grid, ghosts_);
      co_await work(matvec, 2 * nonzeros);  // q = A p
      co_await work(dot, 2 * rows);         // alpha = r.r / p.q
      co_await collectives().allreduce(comm, sizeof(double));
      co_await work(axpy, 4 * rows);  // x += alpha p, r -= alpha q
      co_await work(dot, 2 * rows);   // beta = r.r / the r.r before
      co_await collectives().allreduce(comm, sizeof(double));
      co_await work(axpy, 2 * rows);  // p = r + beta p
      co_await log.end_step(comm, step);
    }
  }

 private:
  enum Region : std::uint8_t { matvec, dot, axpy };

  /// On each axis a row is coupled to three cells, and at a wall to one less.
  double nonzeros_of(const Cartesian& grid) const {
    double nonzeros = 1;
    for (std::size_t axis = 0; axis < sides_.size(); ++axis) {
      const int place = grid.place()[axis];
      nonzeros *= 3 * ghosts_.cells - (place == 0 ? 1 : 0) - (place == sides_[axis] - 1 ? 1 : 0);
    }
    return nonzeros;
  }

  Pace pace_;
  Ghosts ghosts_;
  Box sides_;
};

}  // namespace

std::unique_ptr<Workload> make_cg(const Options& options, const Scale& scale) {
  return std::make_unique<ConjugateGradient>(options, scale);
}

}  // namespace wavescale
