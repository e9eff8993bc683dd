// Plays measured loads. The file does not say who talked to whom, so each step ends with a halo exchange
// around a ring, and an allreduce.
#include <algorithm>
#include <numeric>

#include <wavescale/load/layout.hpp>
#include <wavescale/workloads/halo.hpp>
#include <wavescale/workloads/kinds.hpp>
#include <wavescale/workloads/measured.hpp>

namespace wavescale {
namespace {

constexpr double day_s = 86'400;
constexpr double longest_run_s = 20 * day_s;  // the event engine's clock ends at 26

class MatrixWorkload final : public Workload {
 public:
  MatrixWorkload(Measured measured, const Options& options, const Scale& scale)
      : Workload(scale.ranks.value_or(measured.ranks()), scale.steps.value_or(measured.steps()),
                 measured.regions),
        measured_(std::move(measured)),
        tiled_(options.choice("fit", std::vector<std::string>{"stretch", "tile"}, "stretch") == 1),
        unit_(options.quantity("unit", Dimension::time, positive, 1)),
        compute_scale_(options.number("compute_scale", {0, 1e9}, 1)),
        halo_bytes_(
            static_cast<std::uint64_t>(options.quantity("halo", Dimension::size, message_size_limits, 1024))),
        allreduce_every_(options.count("allreduce_every", interval_limits, 1)),
        jitter_(options, scale.seed) {
    if (const double seconds = least_duration(); seconds > longest_run_s) {
      options.refuse(
          "unit",
          fmt::format("at {} for each unit of load the run would last {:.3g} days, and the limit is "
                      R"({:g}; give a shorter one, such as "1us")",
                      format_quantity(unit_, Dimension::time), seconds / day_s, longest_run_s / day_s));
    }
  }

  TrafficEstimate traffic() const override {
    return {.messages_per_step = 2,
            .allreduces_per_step = times_per_step(allreduce_every_),
            .message_bytes = static_cast<double>(halo_bytes_),
            .neighbours = 2};
  }

  std::vector<std::string> notes() const override {
    const std::string shape =
        fmt::format("the file's {} ranks by {} steps", measured_.ranks(), measured_.steps());
    std::vector<std::string> notes{
        "the messages are made up, as a ring and an allreduce, so the application's time says little about "
        "the program; `wavescale predict` has its own"};
    if (measured_.left_out > 0) {
      notes.push_back(fmt::format("the file's {} regions of time in MPI and counters are not played",
                                  measured_.left_out));
    }
    if (ranks() < measured_.ranks() || steps() < measured_.steps()) {
      notes.push_back(fmt::format("only the first part of {} is played", shape));
    }
    if (ranks() > measured_.ranks() || steps() > measured_.steps()) {
      notes.push_back(fmt::format(
          "{} are copied to fill the run, {}", shape,
          jitter_.deviation() > 0
              ? fmt::format(
                    "with {:g}% noise on the copies, which makes the steps' slowest ranks {:.0f}% slower",
                    100 * jitter_.deviation(), 100 * added_by_noise())
              : "without noise, which flatters the ratio"));
    }
    return notes;
  }

  Task<> run(Comm& comm, LoadLog& log) override {
    const Box ring{ranks(), 1, 1};
    for (int step = 0; step < steps(); ++step) {
      for (int region = 0; region < std::ssize(regions()); ++region) {
        co_await log.work(comm, region, step, compute_scale_ * load_of(comm.rank(), region, step), unit_);
      }
      co_await exchange_halos(comm, ring, halo_bytes_);
      if (is_due(step, allreduce_every_)) {
        co_await collectives().allreduce(comm, sizeof(double));
      }
      co_await log.end_step(comm, step);
    }
  }

 private:
  /// Each step takes as long as its slowest rank.
  double least_duration() const {
    std::vector<double> slowest(static_cast<std::size_t>(std::min(steps(), measured_.steps())));
    for (const Matrix& loads : measured_.loads) {
      for (std::size_t rank = 0; rank < std::min(loads.ranks(), static_cast<std::size_t>(ranks())); ++rank) {
        std::ranges::transform(slowest, loads.row(rank), slowest.begin(), [](double most, double load) {
          return std::isfinite(load) ? std::max(most, load) : most;
        });
      }
    }
    return std::reduce(slowest.begin(), slowest.end()) * compute_scale_ * unit_ * steps() /
           static_cast<double>(slowest.size());
  }

  /// To the sum of the steps' maxima, from some steps spread over the run.
  double added_by_noise() const {
    constexpr int sampled_steps = 8;
    std::array<double, 2> sums{};
    for (int step = steps() - 1; step >= 0; step -= (steps() - 1) / sampled_steps + 1) {
      std::array<double, 2> slowest{};
      for (int rank = 0; rank < ranks(); ++rank) {
        std::array<double, 2> own{};
        for (int region = 0; region < std::ssize(regions()); ++region) {
          if (const double load = measured_load(rank, region, step); std::isfinite(load)) {
            own = {own[0] + load, own[1] + load_of(rank, region, step)};
          }
        }
        slowest = {std::max(slowest[0], own[0]), std::max(slowest[1], own[1])};
      }
      sums = {sums[0] + slowest[0], sums[1] + slowest[1]};
    }
    return sums[0] > 0 ? std::max(sums[1] / sums[0] - 1, 0.0) : 0;
  }

  double measured_load(int rank, int region, int step) const {
    return measured_.loads[static_cast<std::size_t>(region)](
        static_cast<std::size_t>(row_of(rank)), static_cast<std::size_t>(step % measured_.steps()));
  }

  int row_of(int rank) const {
    const bool stretched = !tiled_ && ranks() > measured_.ranks();
    return stretched ? static_cast<int>(std::int64_t{rank} * measured_.ranks() / ranks())
                     : rank % measured_.ranks();
  }

  /// Each measured cell is played once as it is. Exact copies would compress far better than real ranks do.
  double load_of(int rank, int region, int step) const {
    const int row = row_of(rank);
    const double load = measured_load(rank, region, step);
    const bool copied_row = tiled_ ? rank != row : rank > 0 && row_of(rank - 1) == row;
    return copied_row || step >= measured_.steps() ? load * jitter_.factor(rank, region, step) : load;
  }

  Measured measured_;
  bool tiled_;
  double unit_;
  double compute_scale_;
  std::uint64_t halo_bytes_;
  int allreduce_every_;
  Jitter jitter_;
};

}  // namespace

std::unique_ptr<Workload> make_matrix(const Options& options, const Scale& scale) {
  const auto most_regions = static_cast<std::size_t>(options.count("regions", {1, max_archive_regions}, 8));
  return std::make_unique<MatrixWorkload>(read_measured(options, most_regions), options, scale);
}

}  // namespace wavescale
