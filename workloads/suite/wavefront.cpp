// Discrete-ordinates transport like Sweep3D. Each rank of a 2-D grid has a column of cells. For each of eight
// octants a wave starts in a corner, and passes through the columns in blocks of planes.
#include <algorithm>

#include <wavescale/workloads/kinds.hpp>
#include <wavescale/workloads/suite/cartesian.hpp>
#include <wavescale/workloads/suite/step_work.hpp>

namespace wavescale {
namespace {

class Wavefront final : public Workload {
 public:
  Wavefront(const Options& options, const Scale& scale)
      : Workload(scale.required_ranks(), scale.steps.value_or(default_steps), {"sweep", "source"}),
        pace_(options, scale, 0.1),
        cells_(options.count("cells", {1, 256}, 8)),
        planes_(options.count("planes", {1, 2048}, 128)),
        block_planes_(options.count("block_planes", {1, 1.0 * planes_}, std::min(planes_, 8))),
        angles_(options.count("angles", {1, 256}, 6)),
        cell_flops_(options.number("cell_flops", {0, 1e9}, 40)),
        sides_(factor_into_rectangle(ranks())) {}

  TrafficEstimate traffic() const override {
    const int blocks = (planes_ + block_planes_ - 1) / block_planes_;
    return {.messages_per_step = 2.0 * octants * blocks,
            .allreduces_per_step = 1,
            .message_bytes = static_cast<double>(face_bytes(block_planes_)),
            .neighbours = 2};
  }

  Task<> run(Comm& comm, LoadLog& log) override {
    const Cartesian grid(sides_, comm.rank(), Boundary::walls);
    for (int step = 0; step < steps(); ++step) {
      StepWork work(pace_, comm, log, step);
      co_await work(source, cell_flops_ * cells_ * cells_ * planes_);
      // The two octants of a corner, upward and downward, follow each other and share its pipeline.
      for (int octant = 0; octant < octants; ++octant) {
        co_await sweep_octant(comm, work, grid, (octant & 4) == 0 ? 1 : -1, (octant & 2) == 0 ? 1 : -1);
      }
      co_await collectives().allreduce(comm, sizeof(double));  // how much the flux changed
      co_await log.end_step(comm, step);
    }
  }

 private:
  enum Region : std::uint8_t { sweep, source };
  static constexpr int octants = 8;

  Task<> sweep_octant(Comm& comm, StepWork& work, const Cartesian& grid, int dx, int dy) const {
    const std::array upstream{grid.neighbour({-dx, 0, 0}), grid.neighbour({0, -dy, 0})};
    const std::array downstream{grid.neighbour({dx, 0, 0}), grid.neighbour({0, dy, 0})};
    for (int done = 0; done < planes_; done += block_planes_) {
      const int planes = std::min(block_planes_, planes_ - done);
      for (const std::optional<int> peer : upstream) {
        if (peer) {
          co_await comm.recv(*peer, 0, Incoming::sized(face_bytes(planes)));
        }
      }
      co_await work(sweep, cell_flops_ * cells_ * cells_ * planes * angles_);
      for (const std::optional<int> peer : downstream) {
        if (peer) {
          co_await comm.send(*peer, 0, Outgoing::sized(face_bytes(planes)));
        }
      }
    }
  }

  std::uint64_t face_bytes(int planes) const {
    return sizeof(double) * static_cast<std::uint64_t>(planes) * static_cast<std::uint64_t>(cells_) *
           static_cast<std::uint64_t>(angles_);
  }

  Pace pace_;
  int cells_;
  int planes_;
  int block_planes_;
  int angles_;
  double cell_flops_;
  Box sides_;
};

}  // namespace

std::unique_ptr<Workload> make_wavefront(const Options& options, const Scale& scale) {
  return std::make_unique<Wavefront>(options, scale);
}

}  // namespace wavescale
