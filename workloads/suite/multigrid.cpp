// Geometric multigrid for a 7-point operator on a periodic 3-D grid. A step is a V-cycle. Each rank halves
// its cube until one cell is left; from there on, each level lives on an eighth of the ranks of the one
// before.
#include <bit>
#include <cmath>

#include <wavescale/workloads/kinds.hpp>
#include <wavescale/workloads/suite/cartesian.hpp>
#include <wavescale/workloads/suite/step_work.hpp>

namespace wavescale {
namespace {

// For each cell of the finer level.
constexpr double smooth_flops = 10;
constexpr double residual_flops = 8;
constexpr double transfer_flops = 1;

constexpr int transfer_tag = 100;  // above those of the ghosts

/// Where a rank lies among the eight that share a cell of the next level. The first of them owns it.
constexpr Box corner(int index) {
  return {index & 1, index >> 1 & 1, index >> 2};
}

class Multigrid final : public Workload {
 public:
  Multigrid(const Options& options, const Scale& scale)
      : Workload(scale.required_ranks(), scale.steps.value_or(default_steps),
                 {"smooth", "residual", "transfer"}),
        pace_(options, scale, 0.05),
        cells_(options.count("cells", {1, 1024}, 32)),
        sweeps_(options.count("sweeps", {1, 100}, 2)),
        sides_(factor_into_box(ranks())) {
    if (!std::has_single_bit(static_cast<unsigned>(cells_))) {
      options.refuse("cells", fmt::format("each level halves it, and {} is no power of two", cells_));
    }
  }

  TrafficEstimate traffic() const override {
    constexpr double frame_bytes = 200;  // of the cycle, on each level
    const auto full_levels = static_cast<double>(std::bit_width(static_cast<unsigned>(cells_)));
    return {.messages_per_step = 6 * (2 * sweeps_ + 1) * (full_levels + 1.0 / 7) + 2,
            .allreduces_per_step = 1,
            .message_bytes = Ghosts{cells_}.face_bytes(),
            .state_bytes = frame_bytes * full_levels,
            .other_peers = 2 * std::log2(ranks())};
  }

  Task<> run(Comm& comm, LoadLog& log) override {
    const Cartesian grid(sides_, comm.rank(), Boundary::periodic);
    for (int step = 0; step < steps(); ++step) {
      StepWork work(pace_, comm, log, step);
      co_await cycle(comm, work, grid, cells_);
      co_await collectives().allreduce(comm, sizeof(double));  // the residual's norm
      co_await log.end_step(comm, step);
    }
  }

 private:
  enum Region : std::uint8_t { smooth, residual, transfer };

  Task<> cycle(Comm& comm, StepWork& work, const Cartesian& grid, int cells) const {
    if (cells == 1 && grid.sides() == Box{1, 1, 1}) {
      co_await work(smooth, smooth_flops);
      co_return;
    }
    co_await relax(comm, work, grid, cells);
    co_await exchange_ghosts(comm, grid, {cells});
    co_await work(residual, residual_flops * cube(cells));
    co_await work(transfer, transfer_flops * cube(cells));
    if (cells > 1) {
      co_await cycle(comm, work, grid, cells / 2);
    } else {
      co_await cycle_on_fewer_ranks(comm, work, grid);
    }
    co_await work(transfer, transfer_flops * cube(cells));
    co_await relax(comm, work, grid, cells);
  }

  Task<> cycle_on_fewer_ranks(Comm& comm, StepWork& work, const Cartesian& grid) const {
    const Box& at = grid.place();
    if (const auto owner = grid.neighbour({-(at[0] % 2), -(at[1] % 2), -(at[2] % 2)})) {
      co_await comm.send(*owner, transfer_tag, Outgoing::sized(sizeof(double)));
      co_await comm.recv(*owner, transfer_tag, Incoming::sized(sizeof(double)));
      co_return;
    }
    const std::vector<int> others = sharers(grid);
    Request request;
    for (const int other : others) {
      co_await comm.irecv(other, transfer_tag, Incoming::sized(sizeof(double)), request);
    }
    co_await comm.wait(request);
    const Cartesian coarse = grid.coarsened();
    co_await cycle(comm, work, coarse, 1);
    for (const int other : others) {
      co_await comm.isend(other, transfer_tag, Outgoing::sized(sizeof(double)), request);
    }
    co_await comm.wait(request);
  }

  Task<> relax(Comm& comm, StepWork& work, const Cartesian& grid, int cells) const {
    for (int sweep = 0; sweep < sweeps_; ++sweep) {
      co_await exchange_ghosts(comm, grid, {cells});
      co_await work(smooth, smooth_flops * cube(cells));
    }
  }

  /// The other ranks in an owner's cell of the next level. At the end of an odd axis they are fewer than
  /// seven.
  static std::vector<int> sharers(const Cartesian& grid) {
    std::vector<int> ranks;
    for (int index = 1; index < 8; ++index) {
      const Box offset = corner(index);
      const auto fits = [&](std::size_t axis) {
        return grid.place()[axis] + offset[axis] < grid.sides()[axis];
      };
      if (const auto other = grid.neighbour(offset); other && fits(0) && fits(1) && fits(2)) {
        ranks.push_back(*other);
      }
    }
    return ranks;
  }

  Pace pace_;
  int cells_;
  int sweeps_;
  Box sides_;
};

}  // namespace

std::unique_ptr<Workload> make_multigrid(const Options& options, const Scale& scale) {
  return std::make_unique<Multigrid>(options, scale);
}

}  // namespace wavescale
