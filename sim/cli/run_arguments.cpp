#include <nlohmann/json.hpp>

#include <wavescale/cli/installation.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/cli/run_arguments.hpp>
#include <wavescale/load/exact_file.hpp>
#include <wavescale/report/report.hpp>
#include <wavescale/study/run_folder.hpp>

namespace wavescale::cli {
namespace {

namespace fs = std::filesystem;

void refuse_replacing(const fs::path& input, const fs::path& out) {
  for (const fs::path& own : {out / archive_name, out / trace_name, out / exact_name / input.filename()}) {
    if (std::error_code missing; fs::equivalent(input, own, missing)) {
      throw InputError("--out: the run reads {}, which it would replace; name another folder", own.string());
    }
  }
}

}  // namespace

std::vector<Option> RunArguments::run_options(bool offers_dry_run) {
  return options(
      {.config = "The run, as JSON, or the name of an example",
       .files = "load.wsl, result.json and report.html",
       .change = "codec.nrmse=0.01",
       .dry_run = offers_dry_run ? "Check the config and estimate the memory, without running" : ""});
}

RunConfig RunArguments::load(const Surroundings& surroundings) const {
  check_out(result_name);
  const fs::path file = find_config(config);
  RunConfig run = load_run_config(file, changes, surroundings);
  if (const Json& workload = (*run.resolved)["workload"]; !out.empty() && workload.contains("file")) {
    refuse_replacing(file.parent_path() / workload["file"].get<std::string>(), out);
  }
  return run;
}

Exit RunArguments::finish(const StagedFolder& staged, const Json& result, const RunConfig& run) const {
  write_report(staged.path(), staged / report_name);
  publish_run(staged);
  if (json) {
    print_json(result);
  } else {
    print_run(result);
    fmt::print("\nWrote load.wsl, {}result.json and report.html in {}\n", run.trace ? "trace.wst, " : "",
               out);
  }
  print_notes(result["notes"]);
  const std::vector<std::string> unmet = unmet_expectations(run.expectations, result);
  print_notes(unmet, "expectation not met");
  return unmet.empty() ? Exit::done : Exit::unmet_expectation;
}

}  // namespace wavescale::cli
