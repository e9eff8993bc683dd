#include <algorithm>

#include <catch2/catch.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/parallel/compress.hpp>
#include <wavescale/support/places.hpp>
#include <wavescale/support/simulate.hpp>

#include "samples.hpp"

using namespace wavescale;

namespace {

struct Run {
  Bytes archive;
  std::vector<PhaseEnds> ends;
  std::uint64_t messages = 0;
};

std::vector<std::string> names_for(std::span<const Matrix> regions) {
  std::vector<std::string> names;
  while (names.size() < regions.size()) {
    names.push_back(fmt::format("region {}", names.size()));
  }
  return names;
}

Task<> compress_rank(Comm& comm, const ParallelJob& job, std::span<const Matrix> regions, Run& run) {
  const auto rank = static_cast<std::size_t>(comm.rank());
  std::vector<std::span<const double>> rows;
  for (const Matrix& region : regions) {
    rows.push_back(region.row(rank));
  }
  run.ends[rank] = co_await compress_in_parallel(comm, job, rows);
}

Run in_parallel(std::span<const Matrix> regions, const Settings& settings, bool buffered = false,
                WorkCost cost = {}) {
  const test::ScratchDir folder;
  const std::size_t ranks = regions.front().ranks();
  const ParallelJob job(names_for(regions), ranks, regions.front().steps(), settings, folder / "load.wsl",
                        cost);
  Run run{.ends = std::vector<PhaseEnds>(ranks)};
  const auto program = [&](Comm& comm) { return compress_rank(comm, job, regions, run); };
  run.messages = test::simulate(static_cast<int>(ranks), program, buffered).messages;
  const File file = File::for_reading(job.output);
  run.archive.resize(file.size());
  file.read_at(0, run.archive);
  return run;
}

Bytes in_serial(std::span<const Matrix> regions, const Settings& settings, Work* work = nullptr) {
  std::vector<NamedMatrix> named;
  for (const std::string& name : names_for(regions)) {
    named.push_back({name, regions[named.size()]});
  }
  return compress(named, settings, 1, work);
}

std::vector<Matrix> mixed_regions(std::size_t count, std::size_t ranks, std::size_t steps) {
  std::vector<Matrix> regions;
  for (std::size_t seed = 0; seed < count; ++seed) {
    const std::array kinds{test::timings(ranks, steps, seed), Matrix(ranks, steps, 0.0),
                           test::counts(ranks, steps, seed),
                           test::with_gaps(test::timings(ranks, steps, seed), seed)};
    regions.push_back(kinds.at(seed % kinds.size()));
  }
  return regions;
}

}  // namespace

TEST_CASE("any number of ranks writes the serial encoder's bytes") {
  const std::uint64_t seed = GENERATE(range(0, 150));
  Random random(seed, 7);
  const std::size_t ranks = 1 + random.below(seed % 3 == 0 ? 8 : 150);
  const auto regions = mixed_regions(1 + random.below(6), ranks, 1 + random.below(40));
  const Settings settings = test::random_settings(seed);
  CAPTURE(seed, ranks, regions.size(), regions.front().steps(), test::describe(settings));
  const bool same = in_parallel(regions, settings, seed % 4 == 0).archive == in_serial(regions, settings);
  CHECK(same);
}

TEST_CASE("many stripes and many columns write the serial encoder's bytes") {
  const auto [ranks, steps, rows] = GENERATE(table<std::size_t, std::size_t, std::size_t>(
      {{5003, 6, 32}, {4099, 9, 0}, {70, 9000, 32}, {3, 270000, 2}}));
  const Settings settings{.bound = {Bound::Kind::nrmse, 1e-2},
                          .scheme = GENERATE(Scheme::standard, Scheme::ezw),
                          .rows_per_process = rows,
                          .step_summary = true};
  CAPTURE(ranks, steps, test::describe(settings));
  const auto regions = mixed_regions(3, ranks, steps);
  const bool same = in_parallel(regions, settings).archive == in_serial(regions, settings);
  CHECK(same);
}

TEST_CASE("a rank sends little more than one message a region") {
  const std::size_t ranks = 8192;
  const auto regions = mixed_regions(4, ranks, 8);
  const Run run = in_parallel(regions, {.bound = {Bound::Kind::nrmse, 1e-3}, .rows_per_process = 128});
  CHECK(run.messages >= regions.size() * (ranks - ranks / 128));
  CHECK(run.messages <= regions.size() * ranks * 11 / 10);
}

TEST_CASE("a lone rank is charged for the work that the serial encoder counts") {
  const Settings settings{.bound = {Bound::Kind::nrmse, 1e-3},
                          .scheme = GENERATE(Scheme::standard, Scheme::ezw)};
  const std::array regions{test::timings(1, 3000)};
  const WorkCost cost{1e-3, 2e-3, 5e-3};
  Work work;
  in_serial(regions, settings, &work);
  const double charged = in_parallel(regions, settings, false, cost).ends[0].back() -
                         in_parallel(regions, settings).ends[0].back();
  CHECK(charged > 3000 * cost.scan_s);
  CHECK(charged == Approx(cost.seconds(work)));
}

TEST_CASE("regions are coded at the same time, and phases end in order") {
  const Settings settings{.bound = {Bound::Kind::max_error, 1e-3},
                          .scheme = GENERATE(Scheme::standard, Scheme::ezw),
                          .rows_per_process = 8};
  const auto makespan = [&](std::size_t count) {
    const std::vector regions(count, test::timings(64, 100));
    double last = 0;
    for (const PhaseEnds& ends : in_parallel(regions, settings, false, {1e-3, 1e-3, 1e-3}).ends) {
      CHECK(std::ranges::is_sorted(ends));
      last = std::max(last, ends.back());
    }
    return last;
  };
  CHECK(makespan(8) == Approx(makespan(1)).epsilon(0.05));
}
