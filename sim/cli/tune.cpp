#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/config_arguments.hpp>
#include <wavescale/cli/installation.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/report/tuning/tuning_page.hpp>
#include <wavescale/study/interrupts.hpp>
#include <wavescale/study/result_files.hpp>
#include <wavescale/study/staged_folder.hpp>
#include <wavescale/tuning/study.hpp>

namespace wavescale::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments : ConfigArguments {
  Jobs jobs;
  bool quick = false;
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

void print_remarks(const tuning::Study& study) {
  std::set<std::string> notes;
  for (const tuning::Scenario& scenario : study.scenarios) {
    notes.insert(scenario.notes.begin(), scenario.notes.end());
  }
  print_notes({notes.begin(), notes.end()});
  print_notes(study.sweep.warnings, "warning");
}

Exit tune(const Arguments& arguments) {
  arguments.check_out(tuning_name);
  const std::size_t jobs = arguments.jobs.count();
  const fs::path config = find_config(arguments.config);
  tuning::Study study = tuning::load_study(config, arguments.changes, arguments.quick);
  print_remarks(study);
  const Json forecast = forecast_of(study);
  if (arguments.dry_run) {
    fmt::print("{}", arguments.json ? to_text(forecast) : in_words(forecast));
    return Exit::done;
  }
  if (std::error_code missing; fs::equivalent(fs::path(arguments.out) / tuning_name, config, missing)) {
    throw InputError("--out: the result would replace the config {}; name another folder", config.string());
  }
  const HeldInterrupts until_the_hidden_folder_is_gone;
  const StagedFolder staged(arguments.out);
  fmt::print(stderr, "{}", in_words(forecast));
  tuning::run_study(study, jobs);

  const Json findings = tuning::findings_of(study);
  tuning::write_tables(findings, staged.path());
  const report::Page page = report::tuning_page(staged / tuning_name);
  report::write_page(page, staged / report_name);
  staged.publish(tuning_name);
  if (arguments.json) {
    print_json(findings);
    return Exit::done;
  }
  print_finding(page);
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
      .example = "wavescale tune fft --out out/tune --set ranks=16",
      .options = arguments->options(
          {.config =
               "A run with a section \"tune\" or a sweep of such runs, as JSON, or the name of an example",
           .files = "tuning.json, its tables and report.html",
           .change = "tune.seeds=10",
           .dry_run = "Check the config and count the runs, without making them"},
          {arguments->jobs.option(), {"--quick", &arguments->quick, "Run a sweep's quick form"}}),
      .run = [arguments] { return tune(*arguments); }};
}

}  // namespace wavescale::cli
