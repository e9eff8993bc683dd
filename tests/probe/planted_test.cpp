// Real programs with planted causes, recorded and diagnosed as a user would.
#include <set>

#include <catch2/catch.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/support/runs.hpp>

#include "launch.hpp"

using namespace wavescale;
using namespace wavescale::test;

namespace {

struct Planted {
  std::string name;
  std::set<int> ranks;
  std::string function;
  /// Over the run, on the slowest rank of each step and on all ranks.
  double slowest_ms = 0;
  double all_ms = 0;
};

constexpr int planted_ranks = 6;

void compile_planted(const ScratchDir& folder) {
  succeed(compile(folder, "mpicc.openmpi", "planted.c", flags_of("wavescale-marks")));
}

nlohmann::json diagnosis_of(const ScratchDir& folder, std::string_view arguments,
                            std::string_view options = "") {
  succeed(shell(folder, fmt::format("{} wavescale record --out out --clock cpu --trace {} -- ./app {}",
                                    mpirun("openmpi", planted_ranks), options, arguments)));
  return json_of(folder, "wavescale analyze out");
}

}  // namespace

TEST_CASE("a planted cause gets its ranks, its function and its cost, and its twin gets none") {
  const ScratchDir folder;
  compile_planted(folder);
  for (const Planted& planted : std::vector<Planted>{{"one_rank", {2}, "forces", 144, 144},
                                                     {"extra_function", {1}, "chemistry", 120, 120},
                                                     {"two_ranks", {1, 4}, "refine", 144, 288},
                                                     {"second_phase", {5}, "chemistry", 120, 120},
                                                     {"sets_in_late", {3}, "refine", 120, 120},
                                                     {"moving", {0, 1, 2, 3, 4, 5}, "refine", 216, 216},
                                                     {"root_writes", {0}, "output", 144, 144},
                                                     {"even_and_odd", {3}, "forces", 144, 144},
                                                     {"chain", {2}, "chemistry", 144, 144},
                                                     {"cancelling", {4}, "refine", 120, 120},
                                                     {"late_receiver", {1}, "output", 144, 144}}) {
    CAPTURE(planted.name);
    const nlohmann::json found = diagnosis_of(folder, planted.name);
    REQUIRE_FALSE(found["causes"].empty());
    const nlohmann::json& cause = found["causes"][0];
    CHECK(cause["ranks"].get<std::set<int>>() == planted.ranks);
    CHECK((cause["function"] == "spin" ? cause["callers"][0] : cause["function"]) == planted.function);
    CHECK(1e3 * cause["time_lost"].get<double>() ==
          Approx(planted.slowest_ms - planted.all_ms / planted_ranks).epsilon(0.1));
    CHECK(planted.ranks.contains(found["delays"][0]["rank"].get<int>()));

    const nlohmann::json twin = diagnosis_of(folder, planted.name + " twin");
    CHECK(twin["causes"].empty());
    CHECK(twin["program"]["verdict"] == "balanced");
    CHECK(twin["cancelled"].size() == (planted.name == "cancelling" ? 2 : 0));
  }
}

TEST_CASE("a real pipeline is called serialised") {
  const ScratchDir folder;
  compile_planted(folder);
  const nlohmann::json found = diagnosis_of(folder, "pipeline");
  CHECK(found["program"]["verdict"] == "serialised");
  CHECK(found["program"]["serial_s"] == Approx(24 * 5 * 2e-3).epsilon(0.1));
  CHECK(found["causes"].empty());
}

TEST_CASE("a timer finds the function too, and without samples none is named") {
  const ScratchDir folder;
  compile_planted(folder);
  CHECK(diagnosis_of(folder, "extra_function", "--sampling timer")["causes"][0]["function"] == "chemistry");
  CHECK(diagnosis_of(folder, "extra_function", "--sampling off")["causes"][0]["function"].is_null());
}

TEST_CASE("sampling leaves a program's signals, timers and sleeps alone") {
  const std::string sampling = GENERATE("auto", "timer");
  const ScratchDir folder;
  succeed(compile(folder, "mpicc.openmpi", "signals.c"));
  const Outcome outcome =
      succeed(shell(folder, fmt::format("{} wavescale record --out out --sampling {} -- ./app",
                                        mpirun("openmpi", 1), sampling)));
  CHECK(outcome.out == "0 sleeps cut short, 40 of 40 ticks, 1 of 1 urgent signal\n");
  CHECK_THAT(read_text(folder / "out/samples.json"), Catch::Contains("spin"));
}
