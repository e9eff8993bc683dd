#include <fstream>
#include <functional>

#include <nlohmann/json.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/load/exact_file.hpp>
#include <wavescale/load/matrix_file.hpp>
#include <wavescale/study/run_folder.hpp>

namespace wavescale {
namespace {

namespace fs = std::filesystem;

/// Going by what its result says, so that files of the user's own stay.
std::vector<fs::path> optional_files_of(const fs::path& out) {
  Json earlier = Json::parse(std::ifstream(out / result_name), nullptr, /*allow_exceptions=*/false);
  if (!earlier.is_object()) {
    return {};
  }
  std::vector<fs::path> files{report_name};
  if (earlier.contains("/data/trace_bytes"_json_pointer)) {
    files.emplace_back(trace_name);
  }
  if (const auto kept = "/config/keep_exact"_json_pointer; earlier.contains(kept) && earlier[kept] == true) {
    for (const Json& region : earlier["regions"]) {
      files.push_back(exact_file("", region.value("name", "")));
    }
    files.emplace_back(exact_name);
  }
  return files;
}

}  // namespace

Json conclude_run(const fs::path& folder, const LoadLog& exact, const RunTimes& times, std::uint64_t messages,
                  const Provenance& provenance, Progress& progress) {
  remove_raw_dumps(folder);
  const RunConfig& config = *provenance.config;
  const Archive archive = Archive::open(folder / archive_name);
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
      fs::create_directories(folder / exact_name);
      write_matrix(exact_file(folder, region.name), exact.region(index));
    }
  }
  if (config.efficiencies) {
    progress.show("running on an ideal network", 0);
    measured.efficiency = measure_efficiency(config, times.stages.app_s);
  }
  if (config.trace) {
    measured.trace_bytes = fs::file_size(folder / trace_name);
  }
  measured.host = host_usage();
  Json result = result_json(measured, provenance);
  write_text(folder / result_name, to_text(result));
  progress.clear();
  return result;
}

void publish_run(const StagedFolder& staged) {
  staged.publish(result_name, optional_files_of(staged.out()));
}

}  // namespace wavescale
