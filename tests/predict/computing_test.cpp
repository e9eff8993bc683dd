#include <wavescale/base/random.hpp>
#include <wavescale/load/archive.hpp>

#include "programs.hpp"

using namespace wavescale;
using namespace wavescale::test;

namespace {

const std::vector<Rank::Sides> three_lines{{16, 1, 1}, {32, 1, 1}, {64, 1, 1}};

Step summed_work(const std::function<double(const Rank&)>& ms) {
  return [ms](Rank& rank) {
    rank.work("solve", ms(rank));
    rank.swap("ring", rank.neighbour(0, 1, true), rank.neighbour(0, -1, true), 8);
    rank.sum();
  };
}

}  // namespace

TEST_CASE("each region gets its own law, and the one that does not shrink stops the scaling") {
  const ScratchDir folder;
  const auto step = [](Rank& rank) {
    rank.work("parallel", 640.0 / rank.ranks);
    rank.work("replicated", 1);
    rank.sum();
  };
  const nlohmann::json found = prediction_of(folder, traces_on(folder, three_lines, step), 4096);
  CHECK(found["scaling"] == "strong");
  CHECK(found["time_laws"][0]["law"] == "64 P^-1");
  CHECK(found["time_laws"][1]["law"] == "1");
  CHECK(found["time_s"] == Approx(5e-3 * (640.0 / 4096 + 1)).epsilon(0.03));
  CHECK(found["efficiency"] == Approx(41.0 * 16 / (640 + 4096)).epsilon(0.03));
  CHECK(found["limit"]["name"] == "replicated");
  CHECK(found["limit"]["from_ranks"] == 256);
}

TEST_CASE("a root's growing work stays on the root, and is named behind the call that waits") {
  const ScratchDir folder;
  const auto step = [](Rank& rank) {
    rank.work("solve", 2);
    rank.work("output", rank.rank == 0 ? 0.05 * rank.ranks : 0.1);
    rank.sum();
  };
  const nlohmann::json found = prediction_of(folder, traces_on(folder, three_lines, step), 1024);
  CHECK(found["time_s"] == Approx(5e-3 * (2 + 0.05 * 1024)).epsilon(0.01));
  CHECK(found["limit"]["name"] == "mpi: sum");
  CHECK(found["limit"]["waits_for"] == "output");
}

TEST_CASE("a real root's short start that happens to grow is not taken for a law") {
  const ScratchDir folder;
  const auto step = [](Rank& rank) {
    rank.work("start", rank.rank == 0 && rank.step == 0 ? rank.ranks * rank.ranks / 3000.0 : 0);
    rank.work("solve", 20);
    rank.sum();
  };
  std::string recordings;
  for (const Rank::Sides& sides : three_lines) {
    const std::string name = fmt::format("on{}", sides[0]);
    std::filesystem::create_directory(folder / name);
    std::filesystem::rename(folder / trace_on(folder, sides, step), folder / name / "trace.wst");
    for (const char* const file : {"load.wsl", "record.json"}) {
      std::filesystem::copy(source_dir() / "tests/released/v2/results/record" / file, folder / name);
    }
    recordings += " " + name;
  }
  CHECK(prediction_of(folder, recordings, 4096)["high_s"] < 2 * 5 * 20e-3);
}

TEST_CASE("a hot spot keeps its place, and no noise is added") {
  const ScratchDir folder;
  const Step step = summed_work([](const Rank& rank) { return rank.rank / (rank.ranks / 4) == 2 ? 3 : 1; });
  CHECK(prediction_of(folder, traces_on(folder, three_lines, step), 1024)["imbalance"]["placed"] == true);
  const Matrix loads = Archive::open(folder / "out/load.wsl").read(0);
  for (std::size_t rank = 0; rank < 1024; ++rank) {
    REQUIRE(loads(rank, 3) == Approx(rank / 256 == 2 ? 3e-3 : 1e-3).epsilon(0.01));
  }
}

TEST_CASE("lasting imbalance is told from noise, and the slowest of many is slower") {
  const bool lasts = GENERATE(true, false);
  const ScratchDir folder;
  const Step step = summed_work(
      [&](const Rank& rank) { return 1 + 0.1 * Random(rank.rank, lasts ? 0 : rank.step).normal(); });
  const nlohmann::json found = prediction_of(folder, traces_on(folder, three_lines, step, 40), 2048);
  CHECK(found["imbalance"]["noise"] == Approx(lasts ? 0 : 0.1).margin(0.01));
  CHECK((found["imbalance"]["lasting"] > 0.15) == lasts);
  const double truth_s = replayed_s(folder, trace_on(folder, {2048, 1, 1}, step, 40));
  CHECK(found["time_s"] == Approx(truth_s).epsilon(0.05));
  CHECK(found["time_s"] > 1.04 * replayed_s(folder, "64.wst"));
  CHECK((found["low_s"] < truth_s && truth_s < found["high_s"]));
}

TEST_CASE("the check shows a law that the smaller recordings hide, and widens the range") {
  const ScratchDir folder;
  const Step step = summed_work([](const Rank& rank) { return rank.ranks < 64 ? 10 : 20; });
  const nlohmann::json found = prediction_of(folder, traces_on(folder, three_lines, step), 256);
  CHECK(found["check"]["error"] == Approx(-0.5).epsilon(0.01));
  CHECK(found["high_s"] > 2 * found["time_s"].get<double>());
}

TEST_CASE("one recording takes its scaling as stated, and computing follows the cores") {
  const ScratchDir folder;
  const std::string trace = trace_on(folder, {4, 4, 1}, walled_halo);
  const nlohmann::json weak = prediction_of(folder, trace, 64, "--scaling weak");
  CHECK((weak["scaling_assumed"] == true && weak["check"].is_null()));
  CHECK(weak["parts"][0]["seconds"] == Approx(5 * 4e-3));
  const nlohmann::json strong = prediction_of(
      folder, trace, 64, "--scaling strong --recorded-core-speed 6GF --set platform.node.core_speed=2GF");
  CHECK(strong["parts"][0]["seconds"] == Approx(5 * 3e-3));
  CHECK(strong["bytes"] == Approx(weak["bytes"].get<double>() / 2));
}
