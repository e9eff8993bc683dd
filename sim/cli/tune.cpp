#include <algorithm>
#include <set>
#include <thread>

#include <fmt/format.h>

#include <wavescale/base/files.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/report/tuning/tuning_page.hpp>
#include <wavescale/study/run_folder.hpp>
#include <wavescale/tuning/study.hpp>

namespace wavescale::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  std::string config;
  std::string out;
  std::vector<std::string> changes;
  std::optional<std::int64_t> jobs;
  bool quick = false;
  bool dry_run = false;
  bool json = false;
};

Json forecast_of(const tuning::Study& study) {
  std::size_t trials = 0;
  double messages = 0;
  std::set<std::string> engines;
  for (const tuning::Scenario& scenario : study.scenarios) {
    trials += scenario.seeds * scenario.trials_per_seed();
    messages += scenario.messages;
    engines.insert(scenario.engine);
  }
  return {{"cases", study.scenarios.size()},
          {"runs", trials},
          {"messages", std::round(messages)},
          {"engines", engines}};
}

std::string in_words(const Json& forecast) {
  return fmt::format("{}: {} on {}, with about {} messages\n", report::counted(forecast["cases"], "case"),
                     report::counted(forecast["runs"], "run"),
                     fmt::join(forecast["engines"].get<std::vector<std::string>>(), " and "),
                     report::show(forecast["messages"].get<double>()));
}

std::string shown(const Json& interval, report::Unit unit = report::Unit::percent) {
  if (interval["mean"].is_null()) {
    return "-";
  }
  return interval["ci"].is_null() ? report::show(interval["mean"].get<double>(), unit)
                                  : report::show(Estimate{interval["mean"], interval["ci"]}, unit);
}

void print_techniques(const Json& summary) {
  constexpr const char* layout = "  {:15} {:>17} {:>17} {:>17} {:>16} {:>16}\n";
  fmt::print(layout, "technique", "time lost", "error", "error of gaps", "rank correlation", "search cost");
  for (const auto& technique : summary["techniques"].items()) {
    const Json& score = technique.value();
    fmt::print(layout, technique.key(), shown(score["loss"]), shown(score["error"]),
               shown(score["gap_error"]), shown(score["correlation"], report::Unit::none),
               shown(score["search_cost"]));
  }
}

void print_candidates(const Json& candidates) {
  std::size_t width = std::string_view("candidate").size();
  for (const Json& candidate : candidates) {
    width = std::max(width, candidate["name"].get<std::string>().size());
  }
  const auto time = [](const Json& interval) {
    return report::show(interval["mean"].get<double>(), report::Unit::seconds, 4);
  };
  fmt::print("\n  {:{}} {:>10}", "candidate", width, "true step");
  for (const Technique technique : techniques) {
    fmt::print(" {:>15}", name_of(technique));
  }
  for (const Json& candidate : candidates) {
    fmt::print("\n  {:{}} {:>10}", candidate["name"].get<std::string>(), width, time(candidate["true_s"]));
    for (const auto& predicted : candidate["predicted_s"].items()) {
      const int chosen = candidate["chosen"][predicted.key()];
      fmt::print(" {:>15}", fmt::format("{}{}", chosen > 0 ? fmt::format("({}) ", chosen) : "",
                                        time(predicted.value())));
    }
  }
  fmt::print(
      "\n  Each technique's predicted step, and in brackets with how many seeds it chose the candidate.\n");
}

void print_notes(const tuning::Study& study) {
  std::set<std::string> notes;
  for (const tuning::Scenario& scenario : study.scenarios) {
    notes.insert(scenario.notes.begin(), scenario.notes.end());
  }
  for (const std::string& note : notes) {
    fmt::print(stderr, "note: {}\n", note);
  }
  for (const std::string& warning : study.sweep.warnings) {
    fmt::print(stderr, "warning: {}\n", warning);
  }
}

/// Before the work, and not after it.
void prepare_folder(const fs::path& out, const fs::path& config) {
  if (std::error_code problem; fs::create_directories(out, problem), problem) {
    throw InputError("--out: cannot write in \"{}\": {}", out.string(), problem.message());
  }
  if (std::error_code no_such_file; fs::equivalent(out / "tuning.json", config, no_such_file)) {
    throw InputError("--out: the result would replace the config {}; name another folder", config.string());
  }
  const StagedFile checks_permission(out / "tuning.json");
}

Exit tune(const Arguments& arguments) {
  if (arguments.out.empty() && !arguments.dry_run) {
    throw InputError("--out is required");
  }
  if (arguments.jobs.value_or(1) < 1) {
    throw InputError("--jobs: it must be at least 1");
  }
  tuning::Study study = tuning::load_study(arguments.config, arguments.changes, arguments.quick);
  print_notes(study);
  const Json forecast = forecast_of(study);
  if (arguments.dry_run) {
    fmt::print("{}", arguments.json ? to_text(forecast) : in_words(forecast));
    return Exit::done;
  }
  const fs::path out = arguments.out;
  prepare_folder(out, arguments.config);
  fmt::print(stderr, "{}", in_words(forecast));
  tuning::run_study(study, static_cast<std::size_t>(
                               arguments.jobs.value_or(std::max(std::thread::hardware_concurrency(), 1U))));

  const Json findings = tuning::findings_of(study);
  tuning::write_tables(findings, out);
  const report::Page page = report::tuning_page(out / "tuning.json");
  report::write_page(page, out / report_name);
  if (arguments.json) {
    fmt::print("{}", to_text(findings));
    return Exit::done;
  }
  fmt::print("{}\n{}\n\n", page.headline, fmt::join(page.finding, "\n"));
  print_techniques(findings["summary"]);
  if (findings["cases"].size() == 1) {
    print_candidates(findings["cases"][0]["candidates"]);
  }
  fmt::print("\nWrote tuning.json, summary.csv, cases.csv, candidates.csv and report.html in {}\n",
             arguments.out);
  return Exit::done;
}

}  // namespace

Command tune_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "tune",
      .summary = "Score four ways of timing collectives by the algorithm that each makes a tuner choose",
      .example = "wavescale tune configs/tuning/fft.json --out out/tune",
      .options =
          {{"CONFIG", &arguments->config, "A run with a section \"tune\", or a sweep of such runs, as JSON"},
           {"--out", &arguments->out, "The folder that receives tuning.json, its tables and report.html"},
           {"--set", &arguments->changes, "Change a key of the run, as in tune.seeds=10; may be repeated"},
           {"--jobs", &arguments->jobs, "Runs at once, memory permitting; by default one for each core"},
           {"--quick", &arguments->quick, "Run a sweep's quick form"},
           {"--dry-run", &arguments->dry_run, "Check the config and count the runs, without making them"},
           {"--json", &arguments->json, "Print only JSON"}},
      .run = [arguments] { return tune(*arguments); }};
}

}  // namespace wavescale::cli
