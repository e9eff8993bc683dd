#include <algorithm>
#include <array>

#include <wavescale/base/error.hpp>
#include <wavescale/report/intervals_page.hpp>
#include <wavescale/report/load/load_page.hpp>
#include <wavescale/report/report.hpp>
#include <wavescale/report/sensitivity_page.hpp>
#include <wavescale/report/sweep/sweep_page.hpp>
#include <wavescale/report/tuning/tuning_page.hpp>

namespace wavescale {
namespace {

/// A folder that holds a study's figures, and no archive.
struct Study {
  const char* kind;
  const char* file;
  report::Page (*page_of)(const std::filesystem::path& file);
};

constexpr auto studies =
    std::to_array<Study>({{"study of intervals", "intervals.json", report::intervals_page},
                          {"sensitivity", "sensitivity.json", report::sensitivity_page},
                          {"sweep", "results.json", report::sweep_page},
                          {"tuning study", "tuning.json", report::tuning_page}});

/// Such a file stands for its folder.
bool is_result_file(const std::filesystem::path& source) {
  const std::filesystem::path name = source.filename();
  return std::filesystem::is_regular_file(source) &&
         (name == "result.json" || name == "record.json" || name == "results.csv" ||
          std::ranges::count(studies, name, &Study::file) > 0);
}

}  // namespace

Report make_report(const std::filesystem::path& source, const ReportOptions& options) {
  if (is_result_file(source)) {
    return make_report(source.has_parent_path() ? source.parent_path() : ".", options);
  }
  const auto* const study = std::ranges::find_if(
      studies, [&](const Study& one) { return std::filesystem::exists(source / one.file); });
  if (study == studies.end()) {
    return report::load_report(report::read_subject(source), options);
  }
  if (!options.regions.empty()) {
    throw InputError("--region: {} holds a {}, which has no heat maps; name the folder of one run",
                     source.string(), study->kind);
  }
  return {study->kind, study->page_of(source / study->file)};
}

void write_report(const std::filesystem::path& source, const std::filesystem::path& page) {
  report::write_page(make_report(source).page, page);
}

void check_charts(const Options& sweep_file, std::span<const std::string> columns) {
  report::read_charts(sweep_file, columns);
}

}  // namespace wavescale
