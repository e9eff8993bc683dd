#include <algorithm>
#include <array>

#include <wavescale/base/error.hpp>
#include <wavescale/report/load/load_page.hpp>
#include <wavescale/report/report.hpp>
#include <wavescale/report/study_pages.hpp>
#include <wavescale/run/result_files.hpp>

namespace wavescale::report {
namespace {

/// A folder that holds a study's figures, and no archive.
struct Study {
  const char* kind;
  const char* file;
  Page (*page)(const std::filesystem::path& file);
};

template <typename Result>
Page page_in(const std::filesystem::path& file) {
  const auto result = fields::read<Result>(file);
  try {
    return page_of(result);
  } catch (const std::out_of_range&) {
    throw InputError("{} is damaged: one of its lists is too short", file.string());
  }
}

constexpr auto studies =
    std::to_array<Study>({{"study of intervals", run::intervals_name, page_in<intervals::Summary>},
                          {"sensitivity", run::sensitivity_name, page_in<sensitivity::Result>},
                          {"sweep", run::sweep_name, page_in<sweep::Table>},
                          {"validation", run::validation_name, page_in<calibration::Validation>},
                          {"tuning study", run::tuning_name, page_in<tuning::Findings>}});

/// Such a file stands for its folder.
bool is_result_file(const std::filesystem::path& source) {
  const std::filesystem::path name = source.filename();
  return std::filesystem::is_regular_file(source) &&
         (name == run::result_name || name == probe::recording_name || name == "results.csv" ||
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
    const Subject subject = read_subject(source, options.threads);
    if (options.platform && !subject.trace) {
      throw InputError("--platform is for replaying a trace, and {} has none", source.string());
    }
    return load_report(subject, options);
  }
  if (options.platform) {
    throw InputError("--platform is for replaying a trace, and {} holds a {}", source.string(), study->kind);
  }
  if (!options.regions.empty()) {
    throw InputError("--region: {} holds a {}, which has no heat maps; name the folder of one run",
                     source.string(), study->kind);
  }
  return {study->kind, study->page(source / study->file)};
}

}  // namespace wavescale::report
