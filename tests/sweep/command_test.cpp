#include <chrono>
#include <ranges>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/support/mpirun.hpp>
#include <wavescale/support/runs.hpp>

using namespace wavescale;
using Catch::Matchers::Contains;
using nlohmann::json;

namespace {

constexpr std::string_view small_sweep = R"({
  "base": {"engine": "loggp", "steps": 8, "workload": {"kind": "synthetic"}},
  "vary": {"ranks": [8, 27, 64], "codec.nrmse": [0.01, 0.001]}})";

json cases_in(const test::ScratchDir& folder, std::string_view out) {
  return json::parse(read_text(folder / out / "results.json"))["cases"];
}

json without_host(json cases) {
  for (json& row : cases) {
    for (const char* key : {"host.wall_s", "host.cpu_s", "host.peak_rss_bytes"}) {
      row.erase(key);
    }
  }
  return cases;
}

}  // namespace

TEST_CASE("a sweep's table has what each run gives alone") {
  const test::ScratchDir folder;
  folder.write("s.json", small_sweep);
  CHECK(test::json_of(folder, "wavescale sweep s.json --dry-run")["cases"].size() == 6);
  CHECK(test::json_of(folder, "wavescale sweep s.json --out all --jobs 2")["done"] == 6);
  const json alone = test::result_of(
      folder,
      R"({"engine": "loggp", "steps": 8, "ranks": 27, "workload": {"kind": "synthetic"}, "codec": {"nrmse": 0.01}})");
  const json row = cases_in(folder, "all")[2];
  CHECK(row["simulated.compress_s"] == alone["simulated"]["compress_s"]);
  CHECK(row["regions.pack.nrmse"] == alone["regions"][1]["nrmse"]);
  CHECK(
      test::shell(folder, fmt::format("cmp out/load.wsl all/cases/{}/load.wsl", row["id"].get<std::string>()))
          .status == 0);

  const std::string csv = read_text(folder / "all/results.csv");
  const auto lines = split(trim(csv), '\n');
  REQUIRE(lines.size() == 7);
  CHECK(lines[0].starts_with("id,status,ranks,codec.nrmse,"));
  CHECK(lines[0].find(",steps,messages,") != std::string_view::npos);
  const auto header = split(lines[0], ',');
  const auto ratio = static_cast<std::size_t>(std::ranges::find(header, "data.ratio") - header.begin());
  CHECK(parse_number<double>(split(lines[3], ',').at(ratio)) == alone["data"]["ratio"].get<double>());
  CHECK(exists(folder / "all/report.html"));
}

TEST_CASE("no case runs if one is wrong") {
  const test::ScratchDir folder;
  const auto [entries, complaint] = GENERATE(table<std::string, std::string>({
      {R"("vary": {"ranks": [8, -1]})", "in the case ranks=-1: ranks"},
      {R"("vary": {"codec.nrmes": [0.1]})", R"(did you mean "nrmse")"},
      {R"("vary": {"ranks, steps": [[8, 8], [60000000, 1000000]]})", "would need about"},
      {R"("vary": {"steps": {"variants": [{"name": "long"}]}})", "this column already"},
      {R"("vary": {"ranks": [8]}, "charts": [{"name": "a", "x": "ranks", "y": "data.ration"}])",
       "data.ratio"},
  }));
  folder.write("s.json", fmt::format(R"({{"base": {{"ranks": 8, "workload": {{"kind": "synthetic"}}}}, {}}})",
                                     entries));
  const test::Outcome outcome = test::shell(folder, "wavescale sweep s.json --out out");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(complaint));
  CHECK(!exists(folder / "out"));
}

TEST_CASE("a failing case is recorded with its command, and the others go on") {
  const test::ScratchDir folder;
  // Thirty days are more than the engine can count, which it finds out only on the way.
  folder.write(
      "it's.json",
      R"({"base": {"engine": "loggp", "ranks": 2, "workload": {"kind": "synthetic", "compute": 3600}},
                               "vary": {"steps": [2, 720, 3]}})");
  const std::string launch = GENERATE_COPY(as<std::string>(), "", test::mpirun(3));
  CHECK(test::shell(folder, fmt::format(R"({} wavescale sweep "it's.json" --out out {})", launch,
                                        launch.empty() ? "" : "--shard launcher"))
            .status == 1);
  const json cases = cases_in(folder, "out");
  CHECK(cases[0]["status"] == "done");
  CHECK(cases[2]["status"] == "done");
  REQUIRE(cases[1]["status"] == "failed");
  CHECK_THAT(cases[1]["message"], Contains("26 days"));

  const test::Outcome rerun =
      test::shell(folder, fmt::format("cd / && {}", cases[1]["rerun"].get<std::string>()));
  CHECK(rerun.status == 1);
  CHECK_THAT(rerun.err, Contains("[1/1] steps=720 failed"));
}

TEST_CASE("an unmet expectation is kept as a result, and gives status 3") {
  const test::ScratchDir folder;
  folder.write("s.json",
               R"({"base": {"steps": 4, "workload": {"kind": "amr"}, "expect": {"ranks": {"max": 2}}},
                            "vary": {"ranks": [2, 3]}})");
  CHECK(test::shell(folder, "wavescale sweep s.json --out out").status == 3);
  CHECK(cases_in(folder, "out")[0]["status"] == "done");
  CHECK(cases_in(folder, "out")[1]["status"] == "unmet");
  CHECK(cases_in(folder, "out")[1]["ranks"] == 3);
}

TEST_CASE("an expected figure that a case lacks is unmet") {
  const test::ScratchDir folder;
  folder.write("s.json", R"({"base": {"ranks": 1, "steps": 2, "expect": {"simulated.overhead": {"min": 0}},
      "workload": {"kind": "synthetic", "allreduce_every": 0}}, "vary": {"workload.compute": [0, 1]}})");
  CHECK(test::shell(folder, "wavescale sweep s.json --out out").status == 3);
  CHECK_THAT(cases_in(folder, "out")[0]["message"], Contains("has no value"));
  CHECK(cases_in(folder, "out")[1]["status"] == "done");
}

TEST_CASE("cases that run one after another take no longer in sum than their sweep") {
  const test::ScratchDir folder;
  folder.write(
      "s.json",
      R"({"base": {"engine": "loggp", "ranks": 256, "steps": 16, "workload": {"kind": "synthetic"}}, "repeats": 12})");
  const auto began = std::chrono::steady_clock::now();
  REQUIRE(test::shell(folder, "wavescale sweep s.json --out out --jobs 1").status == 0);
  const std::chrono::duration<double> whole = std::chrono::steady_clock::now() - began;
  double sum = 0;
  for (const json& row : cases_in(folder, "out")) {
    sum += row["host.wall_s"].get<double>();
  }
  CHECK(sum <= whole.count());
}

TEST_CASE("a sweep with charts has its page before any case has a result") {
  const test::ScratchDir folder;
  folder.write("s.json", R"({"base": {"ranks": 2, "steps": 2, "workload": {"kind": "synthetic"}},
                             "charts": [{"name": "a", "x": "ranks", "y": "data.ratio"}]})");
  CHECK(test::json_of(folder, "wavescale sweep s.json --out out --shard 1/2")["pending"] == 1);
  CHECK_THAT(read_text(folder / "out/report.html"), Contains("No finished case"));
}

TEST_CASE("a sweep that is killed resumes without redoing or losing a finished case") {
  const test::ScratchDir folder;
  folder.write("s.json",
               R"({"base": {"engine": "loggp", "ranks": 2048, "steps": 32, "workload": {"kind": "synthetic"}},
                            "repeats": 8})");
  // The wait for the lock ends when the case that was running has died too.
  const test::Outcome killed = test::shell(folder, R"sh(
      wavescale sweep s.json --out out --jobs 1 & sweep=$!
      until [ "$(ls out/cases/*/result.json 2>/dev/null | wc -l)" -ge 2 ]; do sleep 0.01; done
      kill -9 $sweep; wait $sweep
      for lock in out/cases/*/.lock; do flock "$lock" true; done
      cksum out/cases/*/result.json)sh");
  const auto finished = split(trim(killed.out), '\n');
  REQUIRE(finished.size() < 8);

  const json resumed = test::json_of(folder, "wavescale sweep s.json --out out");
  CHECK(resumed["ran"] == 8 - finished.size());
  CHECK(resumed["done"] == 8);
  const std::string now =
      test::shell(folder, "cksum out/cases/*/result.json; find out -name '.partial*'").out;
  CHECK_THAT(now, !Contains("partial"));
  for (const std::string_view line : finished) {
    CHECK_THAT(now, Contains(std::string(line)));
  }
}

TEST_CASE("a case is run again when a file that it reads has changed") {
  const test::ScratchDir folder;
  folder.write(
      "s.json",
      R"({"base": {"workload": {"kind": "matrix"}}, "vary": {"workload.file": ["a.csv", "b.csv"]}})");
  folder.write("a.csv", "1,2\n3,4\n");
  folder.write("b.csv", "1,2\n3,4\n");
  CHECK(test::json_of(folder, "wavescale sweep s.json --out out")["ran"] == 2);
  folder.write("b.csv", "1,2\n3,5\n");
  CHECK(test::json_of(folder, "wavescale sweep s.json --out out")["ran"] == 1);
  CHECK(cases_in(folder, "out")[1]["regions.compute.total"] == 11);
}

TEST_CASE("a case is run again when its archive is gone or cut, or its model is another") {
  const test::ScratchDir folder;
  folder.write("s.json", small_sweep);
  CHECK(test::json_of(folder, "wavescale sweep s.json --out out")["ran"] == 6);
  test::shell(
      folder,
      R"(set -- out/cases/*; rm $1/load.wsl; truncate -s 9 $2/load.wsl; sed -i 's/"version": 2/"version": 1/' $3/result.json)");
  CHECK(test::json_of(folder, "wavescale sweep s.json --out out")["ran"] == 3);
}

TEST_CASE("a job array past Slurm's usual limit gets a note") {
  const test::ScratchDir folder;
  folder.write(
      "s.json",
      fmt::format(R"({{"base": {{"ranks": 4, "workload": {{"kind": "cg"}}}}, "vary": {{"seed": [{}]}}}})",
                  fmt::join(std::views::iota(0, 1100), ",")));
  CHECK_THAT(test::shell(folder, "wavescale sweep s.json --out out --slurm 1050").err,
             Contains("MaxArraySize"));
}

TEST_CASE("shards, a launcher and a job array give the table of one sweep") {
  const test::ScratchDir folder;
  folder.write("s.json", small_sweep);
  REQUIRE(test::shell(folder, "wavescale sweep s.json --out whole").status == 0);
  const std::string commands = GENERATE_COPY(
      as<std::string>(),
      "wavescale sweep s.json --out out --shard 1/2 && grep -q pending out/results.csv && wavescale sweep "
      "s.json --out out --shard 2/2",
      "wavescale sweep s.json --out out --shard 0/2 && wavescale sweep s.json --out other --shard 1/2 && cp "
      "-r other/cases out && wavescale sweep s.json --out out --merge",
      fmt::format("{} wavescale sweep s.json --out out --shard launcher", test::mpirun(3)),
      "for r in 0 1; do SLURM_PROCID=$r SLURM_STEP_NUM_TASKS=2 wavescale sweep s.json --out out --shard "
      "launcher || exit; done",
      "wavescale sweep s.json --out out --slurm 4 && for t in 0 1 2 3; do SLURM_ARRAY_TASK_ID=$t sh "
      "out/sweep.sbatch || exit; done");
  const test::Outcome outcome = test::shell(folder, commands);
  CAPTURE(commands, outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK(without_host(cases_in(folder, "out")) == without_host(cases_in(folder, "whole")));
  CHECK_THAT(outcome.err, !Contains("cases to run: 6"));
}
