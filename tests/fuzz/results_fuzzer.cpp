#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include <wavescale/probe/recording.hpp>
#include <wavescale/probe/samples.hpp>
#include <wavescale/report/report.hpp>
#include <wavescale/report/study_pages.hpp>
#include <wavescale/run/result.hpp>
#include <wavescale/support/places.hpp>

#include "fuzzers.hpp"

namespace wavescale::test {
namespace {

template <typename Result>
bool has_fields_of(std::string_view text) {
  Result result;
  return accepts([&] { fields::from_text(text, fields::Ref(result)); });
}

struct ResultKind {
  bool (*fits)(std::string_view text);
  /// The released file whose place it takes.
  const char* sample;
};

constexpr auto result_kinds = std::to_array<ResultKind>(
    {{has_fields_of<run::Result>, "v2/results/run/result.json"},
     {has_fields_of<run::Result>, "v2/results/predict/result.json"},
     {has_fields_of<probe::Recording>, "v2/results/record/record.json"},
     {has_fields_of<probe::Samples>, "v2/results/record/samples.json"},
     {has_fields_of<calibration::Validation>, "v2/results/validation/validation.json"},
     {has_fields_of<intervals::Summary>, "v1/results/intervals/intervals.json"},
     {has_fields_of<sensitivity::Result>, "v1/results/sensitivity/sensitivity.json"},
     {has_fields_of<sweep::Table>, "v1/results/sweep/results.json"},
     {has_fields_of<tuning::Findings>, "v1/results/tuning/tuning.json"}});

bool gives_a_page(std::string_view text, const std::filesystem::path& sample) {
  const ScratchDir folder;
  std::filesystem::copy(sample.parent_path(), folder.path());
  folder.write(sample.filename().string(), text);
  return accepts([&] { report::to_html(report::make_report(folder.path(), {.threads = 1}).page); });
}

}  // namespace

bool fuzz_results(ByteView bytes) {
  const std::string_view text = as_text(bytes);
  // Every kind that fits has its turn, since a run and a prediction share their fields and not their archive.
  return Json::accept(text) && std::ranges::count_if(result_kinds, [&](const ResultKind& kind) {
                                 return kind.fits(text) &&
                                        gives_a_page(text, source_dir() / "tests/released" / kind.sample);
                               }) > 0;
}

}  // namespace wavescale::test
