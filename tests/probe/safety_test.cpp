// The probe leaves a program as it is, and records it truly, however it reaches and uses MPI.
#include <catch2/catch.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/region_names.hpp>
#include <wavescale/support/runs.hpp>

#include "launch.hpp"

using namespace wavescale;
using namespace wavescale::test;
using Catch::Contains;

namespace {

Outcome record_app(const ScratchDir& folder, std::string_view mpi, int ranks, std::string_view rest) {
  return succeed(shell(folder, fmt::format("{} wavescale record --out out {}", mpirun(mpi, ranks), rest)));
}

}  // namespace

TEST_CASE("steps are the main loop's turns, whatever its shape") {
  const ScratchDir folder;
  succeed(compile(folder, "mpicc.openmpi", "loops.c", "-O0"));
  for (const std::string_view shape : {"pipeline", "solver", "regrids"}) {
    for (const int ranks : {3, 4}) {
      CAPTURE(shape, ranks);
      record_app(folder, "openmpi", ranks, fmt::format("-- ./app {}", shape));
      CHECK(Archive::open(folder / "out/load.wsl").steps() == 24);
    }
  }
}

TEST_CASE("a program keeps its own MPI, whether it links that, reaches it through a library, or opens it") {
  const std::string mpi = GENERATE("openmpi", "mpich");
  const ScratchDir folder;
  succeed(compile(folder, "mpicc." + mpi, "loops.c", "-O0 -shared -fPIC -Dmain=run && mv app libloops.so"));
  folder.write("links.c",
               "int run(int, char**); int main(int count, char** words) { return run(count, words); }");
  folder.write("opens.c", R"(#include <dlfcn.h>
    int main(int count, char** words) {
      return ((int (*)(int, char**))dlsym(dlopen("./libloops.so", RTLD_NOW | RTLD_LOCAL), "run"))(count, words);
    })");
  succeed(shell(folder, "cc links.c ./libloops.so -o links && cc opens.c -o opens"));
  for (const std::string_view program : {"links", "opens"}) {
    CAPTURE(mpi, program);
    // Slurm sets PMI_RANK under any MPI.
    record_app(folder, mpi, 3,
               fmt::format("-- {}./{} solver", mpi == "openmpi" ? "env PMI_RANK=0 " : "", program));
    CHECK(Archive::open(folder / "out/load.wsl").ranks() == 3);
    CHECK_THAT(read_text(folder / "out/record.json"), Contains(mpi == "mpich" ? "MPICH" : "Open MPI"));
  }
}

TEST_CASE("a callback may communicate inside MPI_Finalize") {
  const std::string mpi = GENERATE("openmpi", "mpich");
  const ScratchDir folder;
  succeed(compile(folder, "mpicc." + mpi, "corners.c"));
  CHECK(record_app(folder, mpi, 2, "--trace -- ./app callback").out == "sum 3\nsum 3\n");
  Archive::open(folder / "out/load.wsl").verify();
}

TEST_CASE("threads, freed receives and communicators freed at different times all replay") {
  const std::string mpi = GENERATE("openmpi", "mpich");
  const ScratchDir folder;
  succeed(compile(folder, "mpicc." + mpi, "corners.c"));
  for (const std::string_view name : {"freed_apart", "freed_receives", "threads"}) {
    record_app(folder, mpi, 2, fmt::format("--trace -- ./app {}", name));
    for (const std::string_view engine : {"loggp", "smpi"}) {
      CAPTURE(mpi, name, engine);
      CHECK(!json_of(folder,
                     fmt::format("wavescale replay out/trace.wst --platform cluster --engine {}", engine))
                 .contains("unreceived"));
    }
  }
}

TEST_CASE("waiting in the calls of MPI 4 is not work") {
  const ScratchDir folder;
  succeed(compile(folder, "mpicc.mpich", "corners.c"));
  record_app(folder, "mpich", 2, "--lossless -- ./app newer_calls");
  const Archive archive = Archive::open(folder / "out/load.wsl");
  REQUIRE(archive.steps() == 1);
  double waited = 0;
  for (std::size_t region = 0; region < archive.regions().size(); ++region) {
    waited += is_work_region(archive.region(region).name) ? 0 : archive.read(region)(0, 0);
  }
  CHECK(waited > 0.15);
}

TEST_CASE("a recording is whole where the ranks share no folder") {
  const ScratchDir folder;
  succeed(compile(folder, "mpicc.openmpi", "loops.c", "-O0"));
  const std::string rank =
      "wavescale record --trace --flush-every 5 --out /proc/self/cwd/out -- ../app solver";
  succeed(shell(folder, fmt::format("mkdir a b && {} --wdir a {} : -n 2 --wdir b {}", mpirun("openmpi", 1),
                                    rank, rank)));
  const Archive archive = Archive::open(folder / "a/out/load.wsl");
  archive.verify();
  CHECK(archive.ranks() == 3);
  CHECK(std::filesystem::is_empty(folder / "b"));
}

TEST_CASE("a second recording into a folder that is in use goes beside it") {
  const ScratchDir folder;
  succeed(compile(folder, "mpicc.openmpi", "cases.c", flags_of("wavescale-marks")));
  const std::string record = mpirun("openmpi", 1) + " wavescale record --out out --flush-every 7 -- ./app  ";
  const Outcome both = succeed(shell(
      folder,
      fmt::format("{0} held & until [ -e begun ]; do sleep 0.05; done; {0} ragged; rm begun; wait", record)));
  CHECK_THAT(both.err, Contains("out-2"));
  CHECK(Archive::open(folder / "out/load.wsl").steps() == 20);
  CHECK(Archive::open(folder / "out-2/load.wsl").steps() == 5);
}
