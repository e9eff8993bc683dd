// Plays measured loads. The file does not say who talked to whom, so each step ends with a halo exchange
// around a ring, and an allreduce.
#include <algorithm>
#include <numeric>

#include <wavescale/base/text.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/load/layout.hpp>
#include <wavescale/load/matrix_file.hpp>
#include <wavescale/load/region_names.hpp>
#include <wavescale/workloads/halo.hpp>
#include <wavescale/workloads/kinds.hpp>

namespace wavescale {
namespace {

constexpr double day_s = 86'400;
constexpr double longest_run_s = 20 * day_s;  // the event engine's clock ends at 26

struct Measured {
  std::vector<std::string> regions;
  std::vector<Matrix> loads;
  /// Regions of a recording that are not work.
  std::size_t left_out = 0;

  int ranks() const { return static_cast<int>(loads.front().ranks()); }
  int steps() const { return static_cast<int>(loads.front().steps()); }
};

/// The regions to play as they are, in the archive's order, and the lightest ones to play as one.
std::pair<std::vector<std::size_t>, std::vector<std::size_t>> split_by_weight(
    const Archive& archive, std::vector<std::size_t> regions, std::size_t most) {
  if (regions.size() <= most) {
    return {regions, {}};
  }
  std::ranges::stable_sort(regions, std::greater(),
                           [&](std::size_t region) { return archive.regions()[region].figures.total(); });
  std::vector<std::size_t> light(regions.begin() + static_cast<std::ptrdiff_t>(most - 1), regions.end());
  regions.resize(most - 1);
  std::ranges::sort(regions);
  return {regions, light};
}

/// A cell is a gap only if it is one in every region.
Matrix sum_of(const Archive& archive, std::span<const std::size_t> regions) {
  Matrix sum = archive.read(regions.front());
  for (const std::size_t region : regions.subspan(1)) {
    std::ranges::transform(
        sum.values(), archive.read(region).values(), sum.values().begin(), [](double so_far, double load) {
          return std::isfinite(load) ? load + (std::isfinite(so_far) ? so_far : 0) : so_far;
        });
  }
  return sum;
}

Measured read_measured(const std::filesystem::path& file, const std::optional<std::string>& only_region,
                       std::size_t most_regions) {
  Measured measured;
  if (lower_case(file.extension().string()) != ".wsl") {
    measured.regions.emplace_back(only_region.value_or(default_region_name));
    measured.loads.push_back(read_matrix(file));
    return measured;
  }
  const Archive archive = Archive::open(file);
  std::vector<std::size_t> chosen;
  for (std::size_t region = 0; region < archive.regions().size(); ++region) {
    const std::string& name = archive.regions()[region].name;
    if (only_region ? region == archive.find_region(*only_region) : is_work_region(name)) {
      chosen.push_back(region);
    }
  }
  if (chosen.empty()) {
    throw InputError(R"({} holds only time in MPI and counters; name one as "region" to play it)",
                     file.string());
  }
  measured.left_out = only_region ? 0 : archive.regions().size() - chosen.size();
  const auto [apart, together] = split_by_weight(archive, std::move(chosen), most_regions);
  for (const std::size_t region : apart) {
    measured.regions.push_back(archive.regions()[region].name);
    measured.loads.push_back(archive.read(region));
  }
  if (!together.empty()) {
    measured.regions.push_back(fmt::format("{} lighter regions", together.size()));
    measured.loads.push_back(sum_of(archive, together));
  }
  return measured;
}

void check_not_negative(const Matrix& loads) {
  const auto values = loads.values();
  const auto found =
      std::ranges::find_if(values, [](double load) { return load < 0 && std::isfinite(load); });
  if (found != values.end()) {
    const auto cell = static_cast<std::size_t>(found - values.begin());
    throw InputError("rank {} has the load {} in step {}, and no time is negative", cell / loads.steps(),
                     *found, cell % loads.steps());
  }
}

class MatrixWorkload final : public Workload {
 public:
  MatrixWorkload(Measured measured, const Options& options, const Scale& scale)
      : Workload(scale.ranks.value_or(measured.ranks()), scale.steps.value_or(measured.steps()),
                 measured.regions),
        measured_(std::move(measured)),
        tiled_(options.choice("fit", std::vector<std::string>{"stretch", "tile"}, "stretch") == 1),
        unit_(options.quantity("unit", Dimension::time, positive, 1)),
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

  Appetite appetite() const override {
    return {.messages_per_step = 2,
            .allreduces_per_step = times_per_step(allreduce_every_),
            .message_bytes = static_cast<double>(halo_bytes_)};
  }

  std::vector<std::string> notes() const override {
    const std::string shape =
        fmt::format("the file's {} ranks by {} steps", measured_.ranks(), measured_.steps());
    std::vector<std::string> notes;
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
          jitter_.deviation() > 0 ? fmt::format("with {:g}% noise on the copies", 100 * jitter_.deviation())
                                  : "without noise, which flatters the ratio"));
    }
    return notes;
  }

  Task<> run(Comm& comm, LoadLog& log) override {
    const Box ring{ranks(), 1, 1};
    for (int step = 0; step < steps(); ++step) {
      for (int region = 0; region < std::ssize(regions()); ++region) {
        co_await log.work(comm, region, step, load_of(comm.rank(), region, step), unit_);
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
    return std::reduce(slowest.begin(), slowest.end()) * unit_ * steps() /
           static_cast<double>(slowest.size());
  }

  int row_of(int rank) const {
    const bool stretched = !tiled_ && ranks() > measured_.ranks();
    return stretched ? static_cast<int>(std::int64_t{rank} * measured_.ranks() / ranks())
                     : rank % measured_.ranks();
  }

  /// Each measured cell is played once as it is. Exact copies would compress far better than real ranks do.
  double load_of(int rank, int region, int step) const {
    const int row = row_of(rank);
    const double load = measured_.loads[static_cast<std::size_t>(region)](
        static_cast<std::size_t>(row), static_cast<std::size_t>(step % measured_.steps()));
    const bool copied_row = tiled_ ? rank != row : rank > 0 && row_of(rank - 1) == row;
    return copied_row || step >= measured_.steps() ? load * jitter_.factor(rank, region, step) : load;
  }

  Measured measured_;
  bool tiled_;
  double unit_;
  std::uint64_t halo_bytes_;
  int allreduce_every_;
  Jitter jitter_;
};

}  // namespace

std::unique_ptr<Workload> make_matrix(const Options& options, const Scale& scale) {
  const std::filesystem::path file = options.file("file");
  const auto region = options.has("region") ? std::optional(options.text("region")) : std::nullopt;
  const int most_regions = options.count("regions", {1, max_archive_regions}, 8);
  Measured measured;
  try {
    measured = read_measured(file, region, static_cast<std::size_t>(most_regions));
    std::ranges::for_each(measured.loads, check_not_negative);
  } catch (const InputError& error) {
    options.refuse("file", error.what());
  }
  return std::make_unique<MatrixWorkload>(std::move(measured), options, scale);
}

}  // namespace wavescale
