#include <algorithm>
#include <cmath>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <wavescale/base/files.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/probe/recording.hpp>
#include <wavescale/report/load/call_paths.hpp>
#include <wavescale/report/report.hpp>
#include <wavescale/support/runs.hpp>

#include "samples.hpp"

using namespace wavescale;
using namespace wavescale::report;
using Catch::Contains;

namespace {

void write_archive(const test::ScratchDir& folder, std::span<const NamedMatrix> regions,
                   const Settings& settings = {}) {
  StagedFile file(folder / "load.wsl");
  file.append(compress(regions, settings));
  file.commit();
}

Report report_of(const Matrix& matrix, const Settings& settings = {}) {
  const test::ScratchDir folder;
  write_archive(folder, std::vector<NamedMatrix>{{"solve", matrix}}, settings);
  return make_report(folder / "load.wsl");
}

std::string finding_of(const Report& made) {
  return fmt::format("{}", fmt::join(made.page.finding, " "));
}

template <typename Kind>
const Kind& first(const Page& page) {
  for (const Section& section : page.sections) {
    for (const Block& block : section.blocks) {
      if (const auto* found = std::get_if<Kind>(&block)) {
        return *found;
      }
    }
  }
  throw Error("the page has no such block");
}

}  // namespace

TEST_CASE("the finding names the region, the loss, the ranks and the first step") {
  // For 30 steps, 8 of 64 ranks have 3 in place of 1: each step's maximum is 3 and its mean 1.25.
  const Report made = report_of(test::tabulate(64, 100, [](double rank, double step) {
    return rank >= 16 && rank < 24 && step >= 40 && step < 70 ? 3 : 1;
  }));
  CHECK(made.page.headline == "“solve” loses 33% to imbalance, on ranks 16–23, from step 40");
  CHECK(made.culprit->time_lost == 30 * 1.75);
  CHECK_THAT(finding_of(made),
             Contains("takes 160 in all, where an even share would take 108") &&
                 Contains("8 of the 64 ranks") &&
                 Contains("sets in at step 40, where the balance falls from 1 to 0.417, and "
                          "lasts through step 69"));
}

TEST_CASE("a very uneven start that takes no time is not where the loss begins") {
  const Report made = report_of(test::tabulate(16, 60, [](double rank, double step) {
    if (step < 20) {
      return rank == 0 ? 1e-4 : 0;
    }
    return rank == 3 && step >= 35 ? 1.3 : 1;
  }));
  CHECK(made.culprit->from_step == 35);
}

TEST_CASE("the finding tells a moving load, a spike and an even load apart") {
  const Report moving =
      report_of(test::tabulate(50, 50, [](double rank, double step) { return rank == step ? 9 : 1; }));
  CHECK_THAT(moving.page.headline, Contains("on changing ranks, from step 0"));
  CHECK_THAT(finding_of(moving), Contains("the ranks are level"));

  const Report spike = report_of(
      test::tabulate(50, 50, [](double rank, double step) { return rank == 7 && step == 31 ? 1e6 : 1; }),
      {.bound = {Bound::Kind::max_error, 0.01}});
  CHECK_THAT(spike.page.headline, Contains("mostly on rank 7 in step 31"));

  const Report even = report_of(test::tabulate(50, 50, [](double rank, double) { return 1000 + rank / 10; }));
  CHECK_THAT(even.page.headline, Contains("is well balanced"));
  CHECK_FALSE(even.culprit->from_step);

  CHECK_THAT(report_of(Matrix(3, 3, 2)).page.headline, Contains("loses nothing"));
  CHECK_THAT(finding_of(report_of(test::tabulate(3, 3, std::minus()))), Contains("negative values"));
}

TEST_CASE("a slow rank is named under a bound that erases it") {
  Random random(1);
  const Matrix loads = test::tabulate(
      4096, 32, [&](double rank, double) { return (rank == 1234 ? 1.2 : 1) + 0.1 * random.uniform(); });
  const Report made = report_of(loads, {.bound = {Bound::Kind::nrmse, 0.3}});
  CHECK_THAT(made.page.headline, Contains("rank 1234"));
  CHECK(first<HeatMap>(made.page).landmarks.front().rank == 1234);
  CHECK_THAT(first<Chart>(made.page).caption, Contains("RMS error is at most"));
}

TEST_CASE("a long run's curves keep its extremes") {
  const Report made = report_of(
      test::tabulate(4, 5000, [](double rank, double step) { return step == 4321 ? 4 * rank : 2 + rank; }));
  const std::vector<Series>& curves = first<Chart>(made.page).series;
  REQUIRE(curves.at(0).points.size() == 500);
  CHECK(curves.at(0).points[432].y == 12);
  CHECK(curves.at(0).points[432].note == "rank 3 in step 4321");
  CHECK(curves.at(1).points[432].y == Approx((9 * 3.5 + 6) / 10));
  CHECK(curves.at(2).points[432].y == 0);
  CHECK(curves.at(2).points[431].y == 2);
}

TEST_CASE("a recording's finding is about work, and any of its many regions can be drawn") {
  const Matrix waits = test::tabulate(8, 8, [](double rank, double) { return 1000 * rank; });
  std::vector<Matrix> work(300);
  std::vector<NamedMatrix> regions{{"mpi: MPI_Wait", waits}, {"count: atoms", waits}};
  for (std::size_t index = 0; index < work.size(); ++index) {
    work[index] = test::tabulate(
        8, 8, [&](double rank, double) { return rank == 5 ? 1e-3 * static_cast<double>(index) : 0; });
    regions.push_back({fmt::format("f{}", index), work[index]});
  }
  const test::ScratchDir folder;
  write_archive(folder, regions);
  folder.write("record.json",
               fields::text_of(probe::Recording{.program = "app", .cost = {.overhead = 0.004}}));

  const Report made = make_report(folder.path());
  CHECK(made.page.title == "app, 8 ranks × 8 steps");
  CHECK(made.page.headline == "“f299” loses 2.09 s to imbalance, on rank 5, from step 0");
  CHECK(made.page.tiles.back().value == "0.4%");
  CHECK(std::get<Table>(made.page.sections.at(1).blocks.front()).rows.size() == 300);
  const auto drawn = [](const Report& one) {
    return std::ranges::count_if(one.page.sections,
                                 [](const Section& section) { return !section.id.empty(); });
  };
  CHECK(drawn(made) == 1 + 12 + 2);
  CHECK(drawn(make_report(folder.path(), {.regions = {"f7"}})) == 1 + 2);
  CHECK(make_report(folder / "load.wsl").page.headline == made.page.headline);
}

TEST_CASE("values that do not compress still give a page under 10 MB") {
  Random random(2);
  // As many cells as are kept one by one, spread over all exponents.
  const Matrix loads = test::tabulate(
      1400, 1400, [&](double, double) { return std::exp2(1000 * (2 * random.uniform() - 1)); });
  const Report made = report_of(loads, {.preset = Preset::fast});
  CHECK(first<HeatMap>(made.page).box_ranks * first<HeatMap>(made.page).box_steps == 1);
  CHECK(to_html(made.page).size() < 10'000'000);
}

TEST_CASE("a run's page agrees with its result, wherever it lies and whoever makes it") {
  const test::ScratchDir folder;
  const auto result =
      test::result_of(folder, R"({"ranks": 27, "steps": 20, "engine": "loggp", "keep_exact": true,
                                                  "workload": {"kind": "synthetic", "pattern": "gradient"}})");
  REQUIRE(test::shell(folder, R"(mv out moved && sed -i 's/"wall_s": .*/"wall_s": 99,/' moved/result.json)")
              .status == 0);
  const auto printed =
      test::json_of(folder, "wavescale report moved --out page.html --threads 1 --figures svg");
  CHECK(printed["kind"] == "run");
  CHECK(printed["culprit"]["region"] == "compute");
  const auto compute =
      std::ranges::find(result["regions"], "compute", [](const auto& region) { return region["name"]; });
  CHECK(printed["culprit"]["time_lost"] == (*compute)["time_lost"]);
  CHECK((read_text(folder / "page.html") == read_text(folder / "moved/report.html")));
  CHECK_THAT(read_text(folder / "svg/phases.svg"),
             Contains(show(result["simulated"]["phases"]["code"], Unit::seconds)));
  CHECK(first<HeatMap>(make_report(folder / "moved").page).layers.contains("error"));

  const auto [damage, complaint] = GENERATE(table<std::string, std::string>(
      {{"truncate -s 200 moved/exact/compute.npy", "is not the 27 by 20 values"},
       {"truncate -s 200 moved/result.json", "result.json is damaged"},
       {"truncate -s 200 moved/load.wsl", "load.wsl"},
       {"rm moved/load.wsl", "has neither load.wsl nor a study's result"},
       {R"(sed -i 's/"schema": 2/"schema": 3/' moved/result.json)", "has schema 3"},
       {"wavescale compress moved/exact/pack.npy moved/load.wsl --lossless", "belongs to another archive"}}));
  const test::Outcome refused = test::shell(folder, damage + " && wavescale report moved --out page.html");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, Contains(complaint));
  CHECK((read_text(folder / "page.html") == read_text(folder / "moved/report.html")));
}

TEST_CASE("a matrix of counts is not shown as seconds, and slips are refused") {
  const test::ScratchDir folder;
  folder.write("cells.csv", "1,1,1\n5,5,5\n");
  test::result_of(
      folder, R"({"engine": "loggp", "workload": {"kind": "matrix", "file": "cells.csv", "unit": "1us"}})");
  CHECK(make_report(folder / "out").page.tiles.front().value == "6");

  for (const auto& [arguments, complaint] :
       {std::pair("out --out out/load.wsl", "ends in .html"), std::pair("cells.csv --out a.html", "compress"),
        std::pair("out --out a.html --region compte", R"(did you mean "compute")"),
        std::pair("missing --out a.html", "missing")}) {
    const test::Outcome refused = test::shell(folder, fmt::format("wavescale report {}", arguments));
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, Contains(complaint));
  }
}

TEST_CASE("each stretch of imbalance has its own balance") {
  const int stretches = GENERATE(2, 12);
  const Report made =
      report_of(test::tabulate(8, 20 * static_cast<std::size_t>(stretches), [](double rank, double step) {
        return rank == 5 && std::fmod(step, 20) >= 10 ? 3 : 1;
      }));
  CHECK_THAT(
      finding_of(made),
      Contains(fmt::format(
          "comes in {} stretches: steps 10–19, with a balance of 0.417; steps 30–39, with a balance of 0.417",
          stretches)));
}

TEST_CASE("rounding is no imbalance") {
  const std::size_t ranks = GENERATE(1, 3, 7);
  const Report made =
      report_of(test::tabulate(ranks, 50, [](double, double step) { return 0.1 + step / 7; }));
  CHECK(made.culprit->time_lost == 0);
  CHECK_THAT(finding_of(made), Contains("differ only from step to step"));
}

TEST_CASE("a rank that waits is not waited for") {
  const test::ScratchDir folder;
  const Matrix waits = test::tabulate(8, 10, [](double rank, double) { return rank == 7 ? 4 : 1; });
  write_archive(folder, std::vector<NamedMatrix>{{"mpi: MPI_Wait", waits}});
  CHECK_THAT(finding_of(make_report(folder / "load.wsl")),
             Contains("where rank 7 waits longest") && !Contains("slowest"));
}

TEST_CASE("a long name keeps its function's end, its files and lines, and its number") {
  const std::string name = short_name(
      std::string(200, 'n') + "::advance: MPI_Barrier (hydro.cpp:51) -> MPI_Allreduce (hydro.cpp:77) #2");
  CHECK(name.size() < 130);
  CHECK_THAT(name,
             Catch::EndsWith("::advance: MPI_Barrier (hydro.cpp:51) -> MPI_Allreduce (hydro.cpp:77) #2"));
}
