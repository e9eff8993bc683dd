// A spectral solver like NAS FT: each step advances the spectrum and transforms it in three dimensions. An
// axis is transformed while it is whole on each rank, with an all-to-all between one axis and the next.
#include <algorithm>
#include <cmath>

#include <wavescale/workloads/kinds.hpp>
#include <wavescale/workloads/suite/cartesian.hpp>
#include <wavescale/workloads/suite/step_work.hpp>

namespace wavescale {
namespace {

constexpr double point_bytes = 16;  // a complex double
constexpr double usual_points_per_rank = 1 << 18;
// For each point. Packing does no arithmetic: this is its time in memory, counted as flops.
constexpr double evolve_flops = 2;
constexpr double pack_flops = 4;

/// Doubles the axes in turn, the last first, until each rank has its usual share.
Box usual_grid(int ranks) {
  Box grid{1, 1, 1};
  for (std::size_t turn = 0; 1.0 * grid[0] * grid[1] * grid[2] < usual_points_per_rank * ranks; ++turn) {
    grid[2 - turn % 3] *= 2;
  }
  return grid;
}

Box read_grid(const Options& options, int ranks) {
  if (!options.has("grid")) {
    return usual_grid(ranks);
  }
  const std::vector<int> sides = options.counts("grid", {1, 1 << 20});
  if (sides.size() != 3) {
    options.refuse("grid", "give the points on each of three axes, such as [256, 256, 128]");
  }
  return {sides[0], sides[1], sides[2]};
}

/// Slabs, which need one transpose, while each rank can have a plane; else pencils.
int read_columns(const Options& options, const Box& grid, int ranks) {
  const int usual = ranks <= std::min(grid[1], grid[2]) ? 1 : factor_into_rectangle(ranks)[1];
  const int columns = options.count("columns", {1, 1.0 * ranks}, usual);
  if (ranks % columns != 0) {
    options.refuse("columns", fmt::format("{} does not divide the {} ranks", columns, ranks));
  }
  return columns;
}

/// Of an axis that is cut into parts, of which the first are longer by one where it does not divide.
double share(int points, int parts, int part) {
  const int length = points / parts + (part < points % parts ? 1 : 0);
  return length;
}

class Fft final : public Workload {
 public:
  Fft(const Options& options, const Scale& scale)
      : Workload(scale.required_ranks(), scale.steps.value_or(default_steps),
                 {"transform", "pack", "evolve"}),
        pace_(options, scale, 0.1),
        grid_(read_grid(options, ranks())),
        columns_(read_columns(options, grid_, ranks())),
        rows_(ranks() / columns_),
        allreduce_every_(options.count("allreduce_every", interval_limits, 1)) {
    if (largest_block() > message_size_limits.max) {
      options.refuse("grid", fmt::format("on {} ranks a message would have {}, and the most is 1 GiB",
                                         ranks(), format_quantity(largest_block(), Dimension::size)));
    }
  }

  TrafficEstimate traffic() const override {
    const CollectiveAlgorithm& alltoall = collectives().selected(CollectiveKind::alltoall);
    return {.messages_per_step = alltoall.messages(rows_) + alltoall.messages(columns_),
            .allreduces_per_step = times_per_step(allreduce_every_),
            .message_bytes = largest_block(),
            .neighbours = 0,
            .alltoall_peers = alltoall.messages(rows_) + alltoall.messages(columns_)};
  }

  std::vector<std::string> notes() const override {
    return {fmt::format("the FFT has {} x {} x {} points, on {} x {} ranks", grid_[0], grid_[1], grid_[2],
                        rows_, columns_)};
  }

  Task<> run(Comm& comm, LoadLog& log) override {
    const auto [nx, ny, nz] = grid_;
    const Group row(comm, comm.rank() / columns_ * columns_, 1, columns_);
    const Group column(comm, comm.rank() % columns_, columns_, rows_);
    // This rank's points while each axis is whole.
    const double along_x = nx * share(ny, columns_, row.index()) * share(nz, rows_, column.index());
    const double along_y = share(nx, columns_, row.index()) * ny * share(nz, rows_, column.index());
    const double along_z = share(nx, columns_, row.index()) * share(ny, rows_, column.index()) * nz;
    for (int step = 0; step < steps(); ++step) {
      StepWork work(pace_, comm, log, step);
      co_await work(evolve, evolve_flops * along_x);
      co_await work(transform, 5 * along_x * std::log2(nx));
      co_await transpose(work, row, row_block(), along_x, along_y);
      co_await work(transform, 5 * along_y * std::log2(ny));
      co_await transpose(work, column, column_block(), along_y, along_z);
      co_await work(transform, 5 * along_z * std::log2(nz));
      if (is_due(step, allreduce_every_)) {
        co_await collectives().allreduce(comm, static_cast<std::uint64_t>(point_bytes));  // a checksum
      }
      co_await log.end_step(comm, step);
    }
  }

 private:
  enum Region : std::uint8_t { transform, pack, evolve };

  Task<> transpose(StepWork& work, Group group, double block, double points_before,
                   double points_after) const {
    if (group.size() > 1) {
      co_await work(pack, pack_flops * points_before);
      co_await collectives().alltoall(group, static_cast<std::uint64_t>(block));
      co_await work(pack, pack_flops * points_after);
    }
  }

  // Bytes for each other rank. All blocks are padded to the largest, as MPI_Alltoall needs.
  double row_block() const {
    return point_bytes * share(grid_[0], columns_, 0) * share(grid_[1], columns_, 0) *
           share(grid_[2], rows_, 0);
  }
  double column_block() const {
    return point_bytes * share(grid_[0], columns_, 0) * share(grid_[1], rows_, 0) * share(grid_[2], rows_, 0);
  }
  double largest_block() const {
    return std::max(columns_ > 1 ? row_block() : 0, rows_ > 1 ? column_block() : 0);
  }

  Pace pace_;
  Box grid_;
  int columns_;
  int rows_;
  int allreduce_every_;
};

}  // namespace

std::unique_ptr<Workload> make_fft(const Options& options, const Scale& scale) {
  return std::make_unique<Fft>(options, scale);
}

}  // namespace wavescale
