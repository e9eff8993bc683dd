#include <functional>

#include <nlohmann/json.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/load/exact_file.hpp>
#include <wavescale/load/matrix_file.hpp>
#include <wavescale/study/run_folder.hpp>

namespace wavescale {
namespace {

namespace fs = std::filesystem;

/// Removes an earlier result, and the exact loads that it says it kept, which would not match the new
/// archive.
void retire_result(const fs::path& out) {
  if (!fs::exists(out / result_name)) {
    return;
  }
  fs::remove(out / report_name);
  Json earlier = Json::parse(read_text(out / result_name), nullptr, /*allow_exceptions=*/false);
  fs::remove(out / result_name);
  if (const Json::json_pointer kept("/config/keep_exact"); earlier.contains(kept) && earlier[kept] == true) {
    for (const Json& region : earlier["regions"]) {
      fs::remove(exact_file(out, region.value("name", "")));
    }
    std::error_code holds_other_files;
    fs::remove(out / exact_name, holds_other_files);
  }
}

}  // namespace

fs::path RunFolder::staging_of(const fs::path& out, pid_t owner) {
  return out / fmt::format(".partial-{}", owner);
}

RunFolder::RunFolder(fs::path out, pid_t owner) : out_(std::move(out)), staging_(staging_of(out_, owner)) {
  std::error_code problem;
  fs::remove_all(staging_, problem);
  fs::create_directories(staging_, problem);
  if (problem || out_.empty()) {
    throw InputError("--out: cannot write in \"{}\": {}", out_.string(),
                     problem ? problem.message() : "it is empty");
  }
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
}

Json RunFolder::conclude(const LoadLog& exact, const RunTimes& times, std::uint64_t messages,
                         const Provenance& provenance, Progress& progress) const {
  const RunConfig& config = *provenance.config;
  const Archive archive = Archive::open(staging_ / archive_name);
  Measurements measured{archive.ranks(), archive.steps(), messages, times, archive.size_bytes()};
  for (const RegionInfo& region : archive.regions()) {
    const std::size_t index = measured.regions.size();
    progress.show("verifying", static_cast<double>(index) / static_cast<double>(archive.regions().size()));
    Diagnoser diagnoser(exact.region(index));
    const ErrorFigures error =
        measure_error(archive, index, exact.region(index), 0, std::bind_front(&Diagnoser::add, &diagnoser));
    measured.regions.push_back({region, error, diagnoser.conclude()});
    if (!error.meets(config.codec.bound)) {
      throw Error("the region {} decodes outside its bound, which is a fault in wavescale", region.name);
    }
    if (config.keep_exact) {
      fs::create_directories(staging_ / exact_name);
      write_matrix(exact_file(staging_, region.name), exact.region(index));
    }
  }
  if (config.efficiencies) {
    progress.show("running on an ideal network", 0);
    measured.efficiency = measure_efficiency(config, times.stages.app_s);
  }
  if (config.trace) {
    measured.trace_bytes = fs::file_size(staging_ / trace_name);
  }
  measured.host = host_usage();
  Json result = result_json(measured, provenance);
  write_text(staging_ / result_name, to_text(result));
  publish();
  progress.clear();
  return result;
}

void RunFolder::publish() const {
  retire_result(out_);
  if (fs::exists(staging_ / exact_name)) {
    fs::create_directories(out_ / exact_name);
    for (const auto& file : fs::directory_iterator(staging_ / exact_name)) {
      fs::rename(file, out_ / exact_name / file.path().filename());
    }
  }
  if (fs::exists(staging_ / trace_name)) {
    fs::rename(staging_ / trace_name, out_ / trace_name);
  }
  fs::rename(staging_ / archive_name, out_ / archive_name);
  fs::rename(staging_ / result_name, out_ / result_name);
}

}  // namespace wavescale
