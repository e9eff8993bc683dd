#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/base/units.hpp>
#include <wavescale/load/matrix_file.hpp>
#include <wavescale/load/region_names.hpp>
#include <wavescale/report/load/subject.hpp>

namespace wavescale::report {
namespace {

namespace fs = std::filesystem;

void read_beside(Subject& subject, const fs::path& file) try {
  Json document = read_document(file);
  subject.notes = document.value("notes", std::vector<std::string>());
  for (const Json& region : document.value("regions", Json::array())) {
    subject.regions.emplace(region.at("name").get<std::string>(), Fields(region));
  }
  for (const char* key : {"schema", "notes", "regions", "host"}) {
    document.erase(key);
  }
  subject.fields = Fields(document);
} catch (const Json::exception& error) {
  throw InputError("{} is damaged: {}", file.string(), error.what());
}

}  // namespace

RegionKind kind_of(std::string_view region) {
  if (region.starts_with(mpi_prefix)) {
    return RegionKind::mpi;
  }
  return region.starts_with(counter_prefix) ? RegionKind::counter : RegionKind::work;
}

Unit Subject::unit_of(std::string_view region) const {
  // The matrix workload keeps its file's values, which are seconds only if a load of 1 takes a second.
  const std::string unit = fields.text("config.workload.unit");
  const bool timed =
      origin != Origin::archive && (unit.empty() || parse_quantity(unit, Dimension::time) == 1);
  return timed && kind_of(region) != RegionKind::counter ? Unit::seconds : Unit::none;
}

std::optional<double> Subject::figure_of(std::string_view region, std::string_view key) const {
  const auto found = regions.find(region);
  return found == regions.end() ? std::nullopt : found->second.number(key);
}

Subject read_subject(const fs::path& source) {
  const bool is_folder = fs::is_directory(source);
  if (is_folder && !fs::exists(source / "load.wsl")) {
    throw InputError(
        "{} has neither load.wsl nor a study's result, such as results.json; name a folder that wavescale "
        "wrote",
        source.string());
  }
  if (!is_folder && (is_matrix_name(source) || lower_case(source.extension().string()) == ".json")) {
    throw InputError(
        "{} is no archive; name the folder of a run or a sweep, or `wavescale compress` a matrix first",
        source.string());
  }
  Subject subject{Archive::open(is_folder ? source / "load.wsl" : source), Origin::archive, source};
  if (fs::exists(source / "result.json")) {
    subject.origin = Origin::run;
    read_beside(subject, source / "result.json");
    if (subject.fields.number("data.compressed_bytes") != static_cast<double>(subject.archive.size_bytes())) {
      throw InputError(
          "{0}/result.json belongs to another archive than {0}/load.wsl; name that file to report on "
          "it alone",
          source.string());
    }
  } else if (fs::exists(source / "record.json")) {
    subject.origin = Origin::recording;
    read_beside(subject, source / "record.json");
  }
  // Only the probe names regions so, and a job that was killed leaves no record.json.
  for (const RegionInfo& region : subject.archive.regions()) {
    if (subject.origin == Origin::archive && kind_of(region.name) == RegionKind::mpi) {
      subject.origin = Origin::recording;
    }
  }
  if (subject.archive.unfinished_bytes() > 0) {
    subject.notes.emplace_back("the archive's writer stopped during a flush, whose steps are missing");
  }
  return subject;
}

}  // namespace wavescale::report
