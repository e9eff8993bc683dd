// An explicit stencil code on a periodic 3-D grid, with a cube of cells on each rank.
#include <algorithm>

#include <wavescale/workloads/kinds.hpp>
#include <wavescale/workloads/suite/cartesian.hpp>
#include <wavescale/workloads/suite/step_work.hpp>

namespace wavescale {
namespace {

Ghosts read_ghosts(const Options& options) {
  const int cells = options.count("cells", {1, 512}, 32);
  return {.cells = cells,
          .depth = options.count("depth", {1, std::min(cells, 4) * 1.0}, 1),
          .cell_bytes = options.count("variables", {1, 128}, 5) * int{sizeof(double)},
          .diagonals = options.flag("diagonals", false)};
}

class Stencil final : public Workload {
 public:
  Stencil(const Options& options, const Scale& scale)
      : Workload(scale.required_ranks(), scale.steps.value_or(default_steps), {"interior", "surface"}),
        pace_(options, scale, 0.1),
        ghosts_(read_ghosts(options)),
        cell_flops_(options.number("cell_flops", {0, 1e9}, 100)),
        overlap_(options.flag("overlap", false)),
        allreduce_every_(options.count("allreduce_every", interval_limits, 10)),
        sides_(factor_into_box(ranks())) {}

  TrafficEstimate traffic() const override {
    return {.messages_per_step = ghosts_.neighbours(),
            .allreduces_per_step = times_per_step(allreduce_every_),
            .message_bytes = ghosts_.face_bytes(),
            .neighbours = ghosts_.neighbours()};
  }

  Task<> run(Comm& comm, LoadLog& log) override {
    const Cartesian grid(sides_, comm.rank(), Boundary::periodic);
    const double inner_cells = cube(std::max(0, ghosts_.cells - 2 * ghosts_.depth));
    for (int step = 0; step < steps(); ++step) {
      StepWork work(pace_, comm, log, step);
      Request halo;
      co_await post_ghosts(comm, grid, ghosts_, halo);
      if (overlap_) {
        co_await work(interior, cell_flops_ * inner_cells);
        co_await comm.wait(halo);
      } else {
        co_await comm.wait(halo);
        co_await work(interior, cell_flops_ * inner_cells);
      }
      co_await work(surface, cell_flops_ * (cube(ghosts_.cells) - inner_cells));
      if (is_due(step, allreduce_every_)) {
        co_await collectives().allreduce(comm, sizeof(double));
      }
      co_await log.end_step(comm, step);
    }
  }

 private:
  enum Region : std::uint8_t { interior, surface };

  Pace pace_;
  Ghosts ghosts_;
  double cell_flops_;
  bool overlap_;
  int allreduce_every_;
  Box sides_;
};

}  // namespace

std::unique_ptr<Workload> make_stencil(const Options& options, const Scale& scale) {
  return std::make_unique<Stencil>(options, scale);
}

}  // namespace wavescale
