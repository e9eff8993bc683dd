// Real programs under real launchers.
#include <algorithm>
#include <cmath>

#include <catch2/catch.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/region_names.hpp>

#include "launch.hpp"

using namespace wavescale;
using namespace wavescale::test;
using Catch::Contains;

namespace {

const RegionInfo& heaviest_work(const Archive& archive) {
  return *std::ranges::max_element(archive.regions(), {}, [](const RegionInfo& region) {
    return is_work_region(region.name) ? region.figures.total() : 0;
  });
}

Matrix read_region(const ScratchDir& folder, std::string_view name) {
  const Archive archive = Archive::open(folder / "out/load.wsl");
  archive.verify();
  return archive.read(archive.find_region(name));
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  const std::size_t found = text.find(part);
  return found == std::string_view::npos ? 0 : 1 + occurrences(text.substr(found + part.size()), part);
}

/// Compares out/load.wsl with what programs/sleeps printed on 3 ranks. A loaded machine can stop a rank
/// between the program's clock and the probe's, so only most cells need be within `noise`; none may fall
/// short.
void check_sleeps(const ScratchDir& folder, const Outcome& run, std::string_view region, double noise) {
  const auto printed = split_words(run.out);
  REQUIRE(printed.size() == 1 + 3 * 12);
  CHECK(printed[0] == "72");  // 12 sums in place of 1 + 2 + 3
  const Archive archive = Archive::open(folder / "out/load.wsl");
  REQUIRE(archive.ranks() == 3);
  REQUIRE(archive.steps() == 12);
  const auto found = std::ranges::find_if(archive.regions(),
                                          [&](const auto& info) { return info.name.starts_with(region); });
  REQUIRE(found != archive.regions().end());
  const Matrix recorded = read_region(folder, found->name);
  constexpr double bound = 1e-6;
  std::size_t close = 0;
  for (std::size_t cell = 0; cell < recorded.size(); ++cell) {
    const double excess = recorded.values()[cell] - parse_number<double>(printed[cell + 1]).value();
    CHECK(excess > -2 * bound);
    close += excess < bound + noise ? 1 : 0;
  }
  CHECK(close >= recorded.size() * 3 / 4);
}

/// programs/cases.c, under Open MPI unless told.
Outcome record_case(const ScratchDir& folder, std::string_view options, std::string_view name, int ranks = 3,
                    std::string_view mpi = "openmpi") {
  succeed(compile(folder, fmt::format("mpicc.{}", mpi), "cases.c", flags_of("wavescale-marks")));
  return shell(folder, fmt::format("{} wavescale record --lossless {} -- ./app {}", mpirun(mpi, ranks),
                                   options, name));
}

void check_cells(const Matrix& cells, std::size_t rank, std::size_t steps) {
  for (std::size_t step = 0; step < steps; ++step) {
    CHECK(cells(rank, step) == static_cast<double>(100 * rank + step));
  }
}

}  // namespace

TEST_CASE("known sleeps are recovered from an unmodified C program") {
  const std::string mpi = GENERATE("openmpi", "mpich");
  const ScratchDir folder;
  succeed(compile(folder, "mpicc." + mpi, "sleeps.c"));
  const Outcome run =
      succeed(shell(folder, mpirun(mpi, 3) + " wavescale record --out out --abs-error 1e-6 -- ./app"));
  check_sleeps(folder, run, "iterate: MPI_Barrier (sleeps.c:17) -> MPI_Allreduce (sleeps.c:19), from main",
               1e-4);
  CHECK_THAT(run.err, Contains("recorded 3 ranks x 12 steps"));
  CHECK_THAT(read_text(folder / "out/record.json"),
             Contains(R"("final_wait_s")") && Contains(R"("complete": true)"));
}

TEST_CASE("known sleeps are recovered from each Fortran binding, and sums in place stay right",
          "[hard-input]") {
  const std::string mpi = GENERATE("openmpi", "mpich");
  const int binding = GENERATE(77, 90, 2008);
  CAPTURE(mpi, binding);
  const ScratchDir folder;
  succeed(compile(folder, "mpif90." + mpi, "sleeps.F90", fortran_flags(binding)));
  const Outcome run =
      succeed(shell(folder, mpirun(mpi, 3) + " wavescale record --out out --abs-error 1e-6 -- ./app"));
  check_sleeps(folder, run, "iterate: MPI_Barrier", 1e-4);
}

TEST_CASE("a Fortran program with marks is recorded by a probe that is linked into it") {
  const std::string mpi = GENERATE("openmpi", "mpich");
  const ScratchDir folder;
  succeed(compile(folder, "mpif90." + mpi, "sleeps.F90",
                  fmt::format("-DMARKS -ffpe-trap=invalid,zero,overflow {} {}", fortran_flags(2008),
                              flags_of("wavescale-probe-" + mpi))));
  // A second probe stays out of the way.
  const std::string preload = mpi == "openmpi" ? "wavescale record --" : "";
  const Outcome run = succeed(shell(
      folder, fmt::format("WAVESCALE_OUT=out WAVESCALE_LOSSLESS=yes {} {} ./app", mpirun(mpi, 3), preload)));
  check_sleeps(folder, run, "iterate: asleep", 1e-4);
  check_cells(read_region(folder, "count: cells"), 2, 12);
  CHECK(occurrences(run.err, "recorded") == 1);
}

TEST_CASE("known sleeps are recovered under smpirun on an exported platform") {
  const bool fortran = GENERATE(false, true);
  const ScratchDir folder;
  const std::string probe = flags_of("wavescale-probe-smpi");
  succeed(fortran ? compile(folder, "smpif90", "sleeps.F90",
                            fmt::format("{} {}", fortran_flags(77, "smpi_usleep"), probe))
                  : compile(folder, "smpicc", "sleeps.c", probe));
  succeed(shell(folder, "wavescale platform export bgl --ranks 3 --out bgl"));
  for (const std::string_view flag : {"", "-no-privatize", "--cfg=smpi/privatization:mmap"}) {
    if (fortran && !flag.empty()) {
      continue;
    }
    std::filesystem::remove_all(folder / "out");
    const Outcome run = succeed(shell(
        folder,
        fmt::format("WAVESCALE_OUT=out WAVESCALE_ABS_ERROR=1e-6 smpirun {} $(cat bgl/smpirun.args) ./app",
                    flag)));
    check_sleeps(folder, run, "iterate: MPI_Barrier (sleeps.", 1e-7);
    // Rank 0 waits for rank 2, which sleeps 2, 4 and 6 ms longer.
    const Archive archive = Archive::open(folder / "out/load.wsl");
    const auto waiting = std::ranges::find_if(archive.regions(), [](const RegionInfo& region) {
      return region.name.starts_with("mpi: MPI_Allreduce");
    });
    REQUIRE(waiting != archive.regions().end());
    CHECK(read_region(folder, waiting->name)(0, 4) == Approx(4e-3).margin(1e-4));
  }
}

TEST_CASE("ranks with different steps and regions lose nothing") {
  const std::string flushing = GENERATE("", "--flush-every 4");
  const ScratchDir folder;
  succeed(record_case(folder, "--out out " + flushing, "ragged"));
  const Matrix cells = read_region(folder, "count: cells");
  REQUIRE(cells.steps() == 15);
  for (std::size_t rank = 0; rank < 3; ++rank) {
    check_cells(cells, rank, 5 * (rank + 1));
  }
  CHECK(std::isnan(cells(0, 14)));
  const Matrix rare = read_region(folder, "rare");
  CHECK(rare(1, 3) == 0);
  CHECK(rare(2, 14) >= 1e-3);
}

TEST_CASE("a flush cannot deadlock ranks that are out of step") {
  const std::string mpi = GENERATE("openmpi", "mpich");
  const ScratchDir folder;
  succeed(record_case(folder, "--out out --flush-every 2", "out_of_step", 2, mpi));
  const Matrix cells = read_region(folder, "count: cells");
  check_cells(cells, 0, 5);
  check_cells(cells, 1, 5);
}

TEST_CASE("flushing changes neither the turns of a loop nor the sum over windows") {
  const ScratchDir folder;
  succeed(compile(folder, "mpicc.openmpi", "sleeps.c"));
  const auto record = [&](std::string_view options) {
    return succeed(shell(folder, fmt::format("{} wavescale record --out out --lossless {} -- ./app",
                                             mpirun("openmpi", 3), options)));
  };
  check_sleeps(folder, record("--flush-every 3"), "iterate: MPI_Barrier", 1e-4);
  CHECK(Archive::open(folder / "out/load.wsl").segments() > 2);

  record("--flush-every 2 --steps 5ms");
  const Archive windows = Archive::open(folder / "out/load.wsl");
  CHECK(windows.segments() > 2);
  CHECK(heaviest_work(windows).figures.total() >= 0.144);  // (1 + 2 + 3) ranks x 24 ms
  CHECK(heaviest_work(windows).figures.max.value <= 5.000001e-3);
}

TEST_CASE("a killed job leaves the steps that it had flushed") {
  const ScratchDir folder;
  CHECK(record_case(folder, "--out out --flush-every 10", "killed").status != 0);
  const Matrix cells = read_region(folder, "count: cells");
  REQUIRE(cells.steps() == 20);
  check_cells(cells, 2, 20);
  CHECK_THAT(read_text(folder / "out/record.json"), Contains(R"("complete": false)"));
}

TEST_CASE("a probe that cannot write warns once, and the program ends as it would") {
  const ScratchDir folder;
  SECTION("from the start") {
    folder.write("file", "");
    const Outcome run = record_case(folder, "--out file/out", "ragged 7");
    CHECK(run.status == 7);
    CHECK_THAT(run.err, Contains("nothing is recorded: cannot make the folder"));
    CHECK(occurrences(run.err, "wavescale:") == 1);
  }
  SECTION("after a flush") {
    const Outcome run = succeed(record_case(folder, "--out out --flush-every 10", "full_disk"));
    CHECK(run.out == "full_disk is done\n");
    CHECK_THAT(run.err, Contains("the recording stops here: cannot write"));
    CHECK(occurrences(run.err, "wavescale:") == 1);
    CHECK(read_region(folder, "count: cells").steps() == 10);
  }
}

TEST_CASE("a long run is merged into fewer steps, with its totals whole") {
  const ScratchDir folder;
  const Outcome run = succeed(record_case(folder, "--out out --memory 64KiB", "long_run", 2));
  CHECK_THAT(run.err, Contains("steps were merged into one"));
  const Archive archive = Archive::open(folder / "out/load.wsl");
  CHECK(archive.steps() * archive.regions().size() * sizeof(double) <= 65536 / 4);
  CHECK(archive.steps() > 100);
  CHECK(archive.regions()[archive.find_region("count: cells")].figures.total() == 300'000);
}

TEST_CASE("MPI_Pcontrol pauses, resumes and ends steps") {
  const ScratchDir folder;
  const bool like_libra = GENERATE(false, true);
  succeed(record_case(folder, like_libra ? "--out out --steps pcontrol:0" : "--out out --steps pcontrol:7",
                      "controlled", 1));
  const Matrix cells = read_region(folder, "count: cells");
  CHECK(std::vector(cells.values().begin(), cells.values().end()) ==
        (like_libra ? std::vector<double>{1, 2 + 3, 4 + 5, 6} : std::vector<double>{1, 0, 3, 0, 5, 0}));
}

TEST_CASE("calls from two threads are all recorded", "[hard-input]") {
  const ScratchDir folder;
  succeed(record_case(folder, "--out out", "threads", 2));
  const Archive archive = Archive::open(folder / "out/load.wsl");
  CHECK(archive.steps() == 200);
  CHECK(archive.regions()[archive.find_region("count: turns")].figures.total() == 2 * 400);
  CHECK(archive.regions()[archive.find_region("helping")].figures.total() >= 2 * 200 * 100e-6);
}

TEST_CASE("CPU time leaves out sleep, and an event that PAPI lacks costs only the counters") {
  const ScratchDir folder;
  const Outcome run =
      succeed(record_case(folder, "--out out --clock cpu --counters NO_SUCH_EVENT", "ragged", 1));
  CHECK_THAT(run.err, Contains("recording without hardware counters"));
  CHECK(std::ranges::min(read_region(folder, "rare").values()) < 0.5e-3);
}

TEST_CASE("a rank loads no MPI of the probe's, and none of the libraries that are slow to start") {
  const ScratchDir folder;
  const std::string loaded =
      succeed(shell(folder, fmt::format("cd '{}' && ldd wavescale probe/*.so", build_dir().string()))).out;
  CHECK_THAT(loaded, Contains("libc.so") && !Contains("libmpi") && !Contains("libsimgrid") &&
                         !Contains("libhwy") && !Contains("libpapi"));
}

TEST_CASE("record refuses what it cannot do before the program starts") {
  const ScratchDir folder;
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"--steps colectives -- true", R"(--steps: "colectives" is unknown; did you mean "collectives"?)"},
      {"--flush-every -3 -- true", "--flush-every: \"-3\" is not a whole number"},
      {"--nrmse 0.1 --lossless -- true", "cannot be combined"},
      {"-- ./absent", "cannot run ./absent"},
      {"-- true", "links no MPI"},
      {"--mpi mpich -- lmp", "uses openmpi, not mpich"},
  }));
  const Outcome run = shell(folder, "wavescale record --out out " + arguments);
  CHECK(run.status == 2);
  CHECK_THAT(run.err, Contains(message));
}

TEST_CASE("LAMMPS prints the same with the probe, which finds its loaded ranks") {
  const int ranks = GENERATE(3, 8);
  const ScratchDir folder;
  const std::string lammps = fmt::format("lmp -log none -var steps 60 -in '{}'",
                                         (source_dir() / "configs/samples/in.slab").string());
  const auto thermodynamics = [&](std::string_view record) {
    const std::string out =
        succeed(shell(folder, fmt::format("{} {} {}", mpirun("openmpi", ranks), record, lammps))).out;
    const std::size_t begin = out.find("Step");
    return out.substr(begin, out.find("Loop time") - begin);
  };
  const std::string plain = thermodynamics("");
  CHECK(occurrences(plain, "\n") == 5);
  CHECK(thermodynamics("wavescale record --out out --clock cpu --") == plain);

  // The slab fills the first quarter of the box, which the ranks divide along its length.
  const Archive archive = Archive::open(folder / "out/load.wsl");
  const RegionInfo& forces = heaviest_work(archive);
  CHECK_THAT(forces.name, Catch::StartsWith("LAMMPS_NS::Verlet::run: "));
  CHECK(forces.figures.busiest_rank < static_cast<std::size_t>(ranks + 3) / 4);
  CHECK(forces.figures.load_balance() < 0.5);
  // Rank 0 has a neighbour less, and so other MPI calls around the same work.
  const Matrix seconds = read_region(folder, forces.name);
  const std::size_t last = archive.steps() - 1;
  CHECK((ranks == 3 || std::min(seconds(0, last), seconds(1, last)) > forces.figures.max.value / 100));
}

TEST_CASE("the matrix workload plays all of a recording's work, and nothing else") {
  const ScratchDir folder;
  const auto sample = source_dir() / "configs/samples/lammps-slab/load.wsl";
  folder.write("run.json", fmt::format(R"({{"workload": {{"kind": "matrix", "file": "{}", "regions": 3}}}})",
                                       sample.string()));
  succeed(shell(folder, "wavescale run run.json --out out --set engine=loggp"));
  const auto work_in = [](const Archive& archive) {
    double seconds = 0;
    for (const RegionInfo& region : archive.regions()) {
      seconds += is_work_region(region.name) ? region.figures.total() : 0;
    }
    return seconds;
  };
  const Archive measured = Archive::open(sample);
  const Archive played = Archive::open(folder / "out/load.wsl");
  REQUIRE(played.regions().size() == 3);
  CHECK(played.regions()[0].name == heaviest_work(measured).name);
  CHECK(work_in(played) == Approx(work_in(measured)).epsilon(0.002));

  const std::string analysis =
      succeed(shell(folder, fmt::format("wavescale analyze '{}'", sample.string()))).out;
  CHECK(analysis.find("LAMMPS_NS::Verlet::run: ") < analysis.find("mpi: "));
}

TEST_CASE("PAPI's events are counted for each region of work") {
  const ScratchDir folder;
  const Outcome run = succeed(record_case(folder, "--out out --counters perf::TASK-CLOCK", "ragged", 2));
  if (run.err.find("PAPI cannot count") != std::string::npos ||
      run.err.find("without PAPI") != std::string::npos) {
    fmt::print("skipped: this machine allows no counters\n");
    return;
  }
  // Nanoseconds on the processor, of which a sleep of a millisecond needs a few thousand.
  const Matrix busy = read_region(folder, "count: perf::TASK-CLOCK in rare");
  CHECK(busy(0, 2) == 0);
  CHECK(busy(1, 2) > 100);
  CHECK(busy(1, 2) < 1e9 * read_region(folder, "rare")(1, 2));
}
