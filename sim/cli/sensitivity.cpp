#include <fstream>

#include <nlohmann/json.hpp>

#include <wavescale/base/text.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/config_arguments.hpp>
#include <wavescale/cli/installation.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/report/study_pages.hpp>
#include <wavescale/run/result_files.hpp>
#include <wavescale/study/sensitivity/sensitivity.hpp>
#include <wavescale/study/sweep/slurm.hpp>
#include <wavescale/workloads/config/config_file.hpp>
#include <wavescale/workloads/config/overrides.hpp>
#include <wavescale/workloads/goal/schedule.hpp>

namespace wavescale::cli {
namespace {

namespace fs = std::filesystem;

struct SensitivityArguments : ConfigArguments {
  std::optional<std::string> parameters;
  std::optional<std::string> of;
  std::optional<std::int64_t> points;
  Jobs jobs;
};

/// With which this process was started, and good from any folder.
std::string own_command() {
  std::string command = fmt::format("cd {} &&", sweep::shell_word(fs::current_path().string()));
  std::ifstream words("/proc/self/cmdline");
  for (std::string word; std::getline(words, word, '\0');) {
    command += fmt::format(" {}", sweep::shell_word(word));
  }
  return command;
}

sensitivity::Stage stage_named(const std::optional<std::string>& word) {
  const std::vector<std::string> stages(sensitivity::stage_names.begin(), sensitivity::stage_names.end());
  return static_cast<sensitivity::Stage>(
      Options({{"--of", word.value_or(stages.front())}}, "", "").choice("--of", stages));
}

sensitivity::Request request_of(const SensitivityArguments& arguments) {
  check_range("--points", arguments.points, 3, 12);
  const fs::path file = find_config(arguments.config);
  Json config = lower_case(file.extension().string()) == ".wst" || goal::is_schedule(file)
                    ? Json{{"workload", {{"kind", "replay"}, {"file", file.filename().string()}}}}
                    : load_config(file);
  for (const std::string& change : arguments.changes) {
    apply_override(config, change);
  }
  sensitivity::Request request{.config = document_of(config),
                               .folder = file.parent_path(),
                               .stage = stage_named(arguments.of),
                               .points = static_cast<int>(arguments.points.value_or(8)),
                               .jobs = arguments.jobs.count(),
                               .out = arguments.out,
                               .command = own_command(),
                               .add_files = [](const sensitivity::Result& result, const fs::path& folder) {
                                 report::write_page(report::page_of(result), folder / run::report_name);
                               }};
  for (const std::string_view word :
       arguments.parameters ? split(*arguments.parameters, ',') : std::vector<std::string_view>()) {
    request.parameters.push_back(sensitivity::parameter_named(trim(word)));
  }
  return request;
}

void print_eager_limits(const sensitivity::Response& parameter) {
  std::string title = fmt::format("{:<4}{}", parameter.symbol, parameter.name);
  for (const sensitivity::Point& point : parameter.points) {
    fmt::print("  {:21} {:>10} at {}\n", std::exchange(title, ""),
               report::show(point.slowdown, Unit::percent), report::show(*point.bytes, Unit::bytes));
  }
}

void print_parameters(const sensitivity::Result& result) {
  for (const sensitivity::Response& parameter : result.parameters) {
    if (!parameter.slowdown) {
      print_eager_limits(parameter);
      continue;
    }
    fmt::print("  {:<4}{:<17} {:>10} for +{}\n", parameter.symbol, parameter.name,
               report::show(*parameter.slowdown, Unit::percent),
               report::show(*parameter.unit_s, Unit::seconds));
    for (const auto& entry : parameter.tolerated.value_or(std::vector<sensitivity::Tolerated>())) {
      fmt::print("  {:21} {:>10} {} +{}{}\n", "", report::show(entry.slowdown, Unit::percent),
                 std::isnan(entry.at_most_s) ? "not by" : "at", report::show(entry.added_s, Unit::seconds),
                 entry.bandwidth
                     ? fmt::format(", which leaves {}", report::show(*entry.bandwidth, Unit::bandwidth))
                     : "");
    }
  }
}

Exit study(const SensitivityArguments& arguments) {
  arguments.check_out(run::sensitivity_name);
  const sensitivity::Result result = study_sensitivity(request_of(arguments));
  if (arguments.json) {
    print_result(result);
    return Exit::done;
  }
  print_finding(report::page_of(result));
  print_parameters(result);
  fmt::print("\nWrote {}, results.csv and report.html in {}\n", run::sensitivity_name, arguments.out);
  return Exit::done;
}

}  // namespace

Command sensitivity_command() {
  const auto arguments = std::make_shared<SensitivityArguments>();
  return {
      .name = "sensitivity",
      .summary = "Raise each network parameter alone, and find which ones a program cares about",
      .example = "wavescale sensitivity stencil-cluster --out out/stencil --set ranks=64 --parameters L,G",
      .options = arguments->options(
          {.config = "A run, as JSON, the name of an example, a .wst trace, or a GOAL schedule",
           .files = "sensitivity.json, the sweep and report.html",
           .change = "platform=cluster"},
          {{"--parameters", &arguments->parameters,
            "Some of L,o_s,o_r,g_s,g_r,G,O,S, or their names; by default all"},
           {"--of", &arguments->of, "application, the default, or compression"},
           {"--points", &arguments->points, "Of each curve, from 3 to 12; 8 by default"},
           arguments->jobs.option()}),
      .run = [arguments] { return study(*arguments); }};
}

}  // namespace wavescale::cli
