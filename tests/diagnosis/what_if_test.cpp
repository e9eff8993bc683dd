#include <wavescale/base/files.hpp>

#include "scripts.hpp"

using namespace wavescale;
using namespace wavescale::test;

namespace {

constexpr const char* replay_freely = "wavescale replay t.wst --loggp L=0,o=0,g=0,G=0 ";

}  // namespace

TEST_CASE("a replay balances regions and speeds them up") {
  const ScratchDir folder;
  write_steps(folder / "t.wst", 4, one_slow_rank);
  const auto [options, ms] =
      GENERATE(table<std::string, double>({{"--balance all", 6},
                                           {"--balance FORCES", 6},
                                           {"--balance 0", 6},
                                           {"--balance output", 9},
                                           {"--speed-up forces=2", 5},
                                           {"--speed-up all=3", 3},
                                           {"--balance forces --speed-up forces=5", 2},
                                           {"--set workload.speed_up.output=0.5", 10}}));
  CAPTURE(options);
  const nlohmann::json result = json_of(folder, replay_freely + options);
  CHECK(ms_a_step(result["makespan_s"]) == Approx(ms));
  CHECK(ms_a_step(result["unchanged_s"]) == Approx(9));
}

TEST_CASE("an idle rank gets its share of the work where the others have theirs") {
  const ScratchDir folder;
  write_steps(folder / "t.wst", 2, [](int rank, trace::Recorder& recorder) {
    work_then(recorder, "pack", 0.01, {.call = trace::Call::barrier, .duration_ns = 1});
    work_then(recorder, rank == 0 ? "forces" : "idle", rank == 0 ? 8 : 0,
              {.call = trace::Call::allreduce, .duration_ns = rank == 0 ? 1U : 8'000'000U});
  });
  CHECK(ms_a_step(json_of(folder, std::string(replay_freely) + "--balance all")["makespan_s"]) ==
        Approx(4.01).epsilon(0.01));
}

TEST_CASE("a change that a replay cannot make is refused") {
  const ScratchDir folder;
  write_steps(folder / "t.wst", 4, one_slow_rank);
  const auto [options, cause] =
      GENERATE(table<std::string, std::string>({{"--balance a.c", "is part of 2 regions' names"},
                                                {"--balance halo", "there is no region"},
                                                {"--balance 7", "numbered from 0 to 1"},
                                                {"--speed-up forces", "is not REGION=F"},
                                                {"--speed-up forces=0", "a factor from"},
                                                {"--core-speed 2GF", "--recorded-core-speed"}}));
  const Outcome outcome = shell(folder, replay_freely + options);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Catch::Contains(cause));
}

TEST_CASE("recorded computing follows the cores where their speed is known") {
  const ScratchDir folder;
  write_steps(folder / "t.wst", 4, one_slow_rank, {.core_speed = 6e9});
  const auto useful_ms = [&](const std::string& options) {
    return ms_a_step(json_of(folder, "wavescale replay t.wst " + options)["efficiency"]["most_useful_s"]);
  };
  CHECK(useful_ms("--platform cluster --set platform.node.core_speed=3GF") == Approx(18));
  CHECK(useful_ms("--platform cluster --core-speed 18GF") == Approx(3));
  CHECK(useful_ms("--platform cluster --core-speed 18GF --recorded-core-speed 2GF") == Approx(1));
}

TEST_CASE("a sweep varies what is balanced") {
  const ScratchDir folder;
  write_steps(folder / "t.wst", 4, one_slow_rank);
  folder.write("sweep.json", R"({"base": {"workload": {"kind": "replay", "file": "t.wst"}},
                                 "vary": {"workload.balance": ["none", "forces"]}})");
  json_of(folder, "wavescale sweep sweep.json --out out");
  const nlohmann::json cases = nlohmann::json::parse(read_text(folder / "out/results.json"))["cases"];
  CHECK(ms_a_step(cases[0]["simulated.app_s"]) == Approx(9).epsilon(0.01));
  CHECK(ms_a_step(cases[1]["simulated.app_s"]) == Approx(6).epsilon(0.01));
}
