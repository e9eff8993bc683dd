#include <map>

#include <wavescale/base/files.hpp>

#include "scripts.hpp"

using namespace wavescale;
using namespace wavescale::test;

namespace {

nlohmann::json analysis_of(int ranks, const RankScript& step) {
  const ScratchDir folder;
  write_steps(folder / "t.wst", ranks, step);
  return json_of(folder, "wavescale analyze t.wst");
}

}  // namespace

TEST_CASE("a slow rank gets the loss, the waits, the delay and the critical path") {
  const nlohmann::json found = analysis_of(4, one_slow_rank);
  CHECK(found["program"]["verdict"] == "imbalanced");
  CHECK(found["program"]["load_balance"] == Approx(6.0 / 9));
  CHECK(ms_a_step(found["program"]["time_lost"]) == Approx(3));
  REQUIRE(found["causes"].size() == 1);
  CHECK(found["causes"][0]["region"] == "forces (a.c:10)");
  CHECK(found["causes"][0]["ranks"] == nlohmann::json{2});
  CHECK(ms_a_step(found["causes"][0]["time_saved"]) == Approx(3));

  const nlohmann::json& wait = found["waits"][0];
  CHECK((wait["kind"] == "collective" && wait["call_site"] == "allreduce"));
  CHECK(ms_a_step(wait["seconds"]) == Approx(3 * 4));
  CHECK(wait["waits_for"][0]["rank"] == 2);
  CHECK(found["delays"][0]["rank"] == 2);
  CHECK(ms_a_step(found["delays"][0]["seconds"]) == Approx(3 * 4));

  const nlohmann::json& longest = found["critical_path"]["regions"][0];
  CHECK(ms_a_step(found["critical_path"]["seconds"]) == Approx(9));
  CHECK(ms_a_step(longest["seconds"]) == Approx(8));
  CHECK(ms_a_step(longest["mean_s"]) == Approx(5));
  CHECK(longest["ranks"][0]["rank"] == 2);
}

TEST_CASE("a delay that travels along a chain is charged to where it began") {
  const nlohmann::json found = analysis_of(4, [](int rank, trace::Recorder& recorder) {
    work_then(recorder, "solve", rank == 0 ? 6 : 1, receiving(rank > 0 ? rank - 1 : trace::no_peer, 0));
    work_then(recorder, "pack", 0, sending(rank < 3 ? rank + 1 : trace::no_peer, 0, 8));
    work_then(recorder, "pack", 0, summing());
  });
  CHECK(found["waits"][0]["kind"] == "late_sender");
  CHECK(ms_a_step(found["waits"][0]["seconds"]) == Approx(3 * 5));
  const nlohmann::json& delay = found["delays"][0];
  CHECK((delay["rank"] == 0 && delay["region"] == "solve"));
  CHECK(ms_a_step(delay["seconds"]) == Approx(3 * 5));
  CHECK(ms_a_step(delay["indirect_s"]) == Approx(2 * 5));
}

TEST_CASE("only a long message waits for a late receiver") {
  const std::int64_t bytes = GENERATE(8, 1 << 20);
  const nlohmann::json found = analysis_of(2, [&](int rank, trace::Recorder& recorder) {
    work_then(recorder, "solve", rank == 0 ? 1 : 3, rank == 0 ? sending(1, 0, bytes) : receiving(0, 0));
    work_then(recorder, "pack", 0, summing());
  });
  CHECK(found["waits"][0]["kind"] == (bytes == 8 ? "collective" : "late_receiver"));
  CHECK(ms_a_step(found["waits"][0]["seconds"]) == Approx(2));
}

TEST_CASE("a pipeline is serialised, and no rank is blamed") {
  const nlohmann::json found = analysis_of(4, [](int rank, trace::Recorder& recorder) {
    work_then(recorder, "pack", 0, receiving(rank > 0 ? rank - 1 : trace::no_peer, 0));
    work_then(recorder, "sweep", 2, sending(rank < 3 ? rank + 1 : trace::no_peer, 0, 8));
    work_then(recorder, "pack", 0, summing());
  });
  CHECK(found["program"]["verdict"] == "serialised");
  CHECK(ms_a_step(found["program"]["serial_s"]) == Approx(3 * 2));
  CHECK(found["efficiency"]["serialisation"] == Approx(0.25));
  CHECK(found["causes"].empty());
}

TEST_CASE("imbalances that cancel are called so") {
  const nlohmann::json found = analysis_of(4, [](int rank, trace::Recorder& recorder) {
    recorder.labeller().split(recorder.labeller().name("near"), rank < 2 ? 5'000'000 : 1'000'000);
    work_then(recorder, "far", 6, summing());
  });
  CHECK(found["program"]["verdict"] == "balanced");
  CHECK(found["causes"].empty());
  REQUIRE(found["cancelled"].size() == 2);
  CHECK(ms_a_step(found["cancelled"][0]["alone"]) == Approx(2));
}

TEST_CASE("a simulated run's waits lead to its busiest rank") {
  const ScratchDir folder;
  folder.write("load.csv", "1,1,1\n1,1,1\n4,4,4\n1,1,1\n");
  result_of(folder, R"({"workload": {"kind": "matrix", "file": "load.csv"}, "trace": true})");
  const nlohmann::json found = json_of(folder, "wavescale analyze out");
  CHECK(found["program"]["time_lost"] == Approx(3 * 2.25));
  CHECK(found["delays"][0]["rank"] == 2);
  CHECK(found["delays"][0]["region"] == "compute");
  CHECK(found["delays"][0]["seconds"] == Approx(3 * 3 * 3).epsilon(1e-3));
}

TEST_CASE("a timeline has the regions' names, and an arrow for each message") {
  const ScratchDir folder;
  write_steps(folder / "t.wst", 2, [](int rank, trace::Recorder& recorder) {
    work_then(recorder, "\"solve\"", 1, rank == 0 ? sending(1, 0, 8) : receiving(0, 0));
  });
  json_of(folder, "wavescale trace export t.wst t.json --format chrome --platform bgl");
  const nlohmann::json timeline = nlohmann::json::parse(read_text(folder / "t.json"));
  std::map<std::string, std::string> arrows;
  int solves = 0;
  for (const nlohmann::json& event : timeline["traceEvents"]) {
    solves += event["name"] == "\"solve\"" ? 1 : 0;
    if (event.contains("id")) {
      arrows[event["id"]] += fmt::format("{}{}", event["ph"].get<std::string>(), event["tid"].get<int>());
    }
  }
  CHECK(solves == 2 * scripted_steps);
  CHECK(arrows.size() == scripted_steps);
  CHECK(std::ranges::all_of(arrows, [](const auto& arrow) { return arrow.second == "s1f2"; }));
}
