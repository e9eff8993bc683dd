// The results in v1/ were written by release 0.1. Neither they nor those in v2/ are ever written again.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/probe/recording.hpp>
#include <wavescale/report/report.hpp>
#include <wavescale/report/study_pages.hpp>
#include <wavescale/study/diagnosis/comparison.hpp>
#include <wavescale/support/places.hpp>

using namespace wavescale;

namespace {

/// Reading it and writing it again loses nothing, and its folder gives the page that it gave.
template <typename Result>
void check_opens(std::string_view name, const std::string& headline, std::string_view version = "v1") {
  const std::filesystem::path file = test::source_dir() / "tests/released" / version / "results" / name;
  CHECK(fields::text_of(fields::read<Result>(file)) == read_text(file));
  CHECK_THAT(report::make_report(file).page.headline, Catch::Contains(headline));
}

}  // namespace

TEST_CASE("released results open whole") {
  check_opens<run::Result>("run/result.json", "“stencil” loses 3.56 s to imbalance, on rank 5, from step 0");
  check_opens<probe::Recording>("record/record.json", "to imbalance, on rank 5");
  check_opens<sweep::Table>("sweep/results.json", "A sweep over ranks");
  check_opens<sensitivity::Result>("sensitivity/sensitivity.json",
                                   "(G) matters most to amr: one unit more slows it by 0.0171%");
  check_opens<tuning::Findings>("tuning/tuning.json",
                                "barrier first, timer object and enhanced timer, and lose 0%");
  check_opens<intervals::Summary>("intervals/intervals.json", "the best tail has 16 values");
}

TEST_CASE("results and platforms of version 2 open whole") {
  check_opens<run::Result>("run/result.json", "loses", "v2");
  check_opens<calibration::Validation>("validation/validation.json", "is off by", "v2");
  check_opens<probe::Recording>("record/record.json", "refine loses", "v2");
  check_opens<run::Result>("predict/result.json", "On 32 ranks of bgl the program takes", "v2");
  const std::filesystem::path comparison =
      test::source_dir() / "tests/released/v2/results/compare/comparison.json";
  CHECK(fields::text_of(fields::read<diagnosis::Comparison>(comparison)) == read_text(comparison));
  const platform::Platform fitted =
      platform::read_platform("tests/released/v2/platform.json", test::source_dir());
  CHECK(fitted.validation.value().points == 2);
  CHECK(fitted.mpi.library == Library::openmpi);
}
