#include <algorithm>

#include <wavescale/analysis/summary.hpp>
#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/base/units.hpp>
#include <wavescale/load/matrix_file.hpp>
#include <wavescale/run/result_files.hpp>
#include <wavescale/study/diagnosis/subject.hpp>
#include <wavescale/study/diagnosis/trace_loads.hpp>
#include <wavescale/trace/format.hpp>
#include <wavescale/trace_formats/source.hpp>

namespace wavescale::diagnosis {
namespace {

namespace fs = std::filesystem;

using analysis::kind_of, analysis::RegionKind;

void add_trace(Subject& subject) {
  const fs::path file = subject.folder / run::trace_name;
  subject.trace = std::make_shared<trace::Trace>(trace::read_trace(file));
  if (static_cast<std::size_t>(subject.trace->ranks()) != subject.archive.ranks()) {
    throw InputError("{} has other ranks than the archive beside it; name one of the two files",
                     file.string());
  }
}

bool is_trace(const fs::path& source) {
  if (fs::is_directory(source)) {
    return !fs::exists(source / run::archive_name) && fs::exists(source / "index.txt");
  }
  return source.filename() == "index.txt" || lower_case(source.extension().string()) == ".otf2" ||
         trace::is_trace_file(source);
}

Subject subject_of_trace(const fs::path& source, unsigned threads) {
  auto trace = std::make_shared<trace::Trace>(trace_formats::read_any_trace(source));
  auto [archive, run_s] = loads_of(*trace, threads);
  Subject subject(std::move(archive), Origin::trace, source);
  subject.run_s = run_s;
  if (trace->header.origin == trace::Origin::text) {
    subject.notes.emplace_back("SimGrid's text has flops, which are taken as nanoseconds");
  }
  subject.trace = std::move(trace);
  return subject;
}

Subject subject_of_folder(const fs::path& folder) {
  if (!fs::exists(folder / run::archive_name)) {
    throw InputError(
        "{} has neither load.wsl nor a study's result, such as results.json; name a folder that wavescale "
        "wrote",
        folder.string());
  }
  if (fs::exists(folder / run::result_name)) {
    return subject_of(folder, fields::read<run::Result>(folder / run::result_name));
  }
  Subject subject(Archive::open(folder / run::archive_name), Origin::archive, folder);
  static_cast<RecordedFiles&>(subject) = RecordedFiles::in(folder);
  if (subject.recording) {
    subject.origin = Origin::recording;
    subject.notes = subject.recording->notes;
    subject.run_s = subject.has_cpu_time() ? NAN : subject.recording->run_s;
    if (subject.recording->trace_bytes && fs::exists(folder / run::trace_name)) {
      add_trace(subject);
    }
  }
  return subject;
}

}  // namespace

Unit Subject::unit_of(std::string_view region) const {
  // The matrix workload keeps its file's values, which are seconds only if a load of 1 takes a second.
  const std::string unit = setting("/workload/unit");
  const bool timed =
      origin != Origin::archive && (unit.empty() || parse_quantity(unit, Dimension::time) == 1);
  return timed && kind_of(region) != RegionKind::counter ? Unit::seconds : Unit::none;
}

bool Subject::is_measured() const {
  return origin == Origin::trace ||
         (origin == Origin::recording && (!recording || recording->clock != "simulated"));
}

Subject subject_of(const fs::path& folder, const run::Result& result) {
  Subject subject(Archive::open(folder / run::archive_name), Origin::run, folder);
  if (result.data.compressed_bytes != subject.archive.size_bytes()) {
    throw InputError(
        "{0}/result.json belongs to another archive than {0}/load.wsl; name that file to report on it alone",
        folder.string());
  }
  subject.run = result;
  subject.run_s = result.simulated.app_s;
  subject.notes = result.notes;
  if (result.data.trace_bytes && fs::exists(folder / run::trace_name)) {
    add_trace(subject);
  }
  return subject;
}

Subject read_subject(const fs::path& source, unsigned threads) {
  const fs::path beside = source.has_parent_path() ? source.parent_path() : ".";
  if (source.filename() == run::trace_name && fs::exists(source) && fs::exists(beside / run::archive_name)) {
    return read_subject(beside, threads);
  }
  if (is_trace(source)) {
    return subject_of_trace(source, threads);
  }
  const bool is_folder = fs::is_directory(source);
  if (!is_folder && (is_matrix_name(source) || lower_case(source.extension().string()) == ".json")) {
    throw InputError(
        "{} is no archive; name the folder of a run or a sweep, or `wavescale compress` a matrix first",
        source.string());
  }
  Subject subject =
      is_folder ? subject_of_folder(source) : Subject(Archive::open(source), Origin::archive, source);
  // Only the probe names regions so, and a job that was killed leaves no record.json.
  const auto is_mpi = [](const RegionInfo& region) { return kind_of(region.name) == RegionKind::mpi; };
  if (subject.origin == Origin::archive && std::ranges::any_of(subject.archive.regions(), is_mpi)) {
    subject.origin = Origin::recording;
  }
  if (subject.archive.unfinished_bytes() > 0) {
    subject.notes.emplace_back("the archive's writer stopped during a flush, whose steps are missing");
  }
  return subject;
}

}  // namespace wavescale::diagnosis
