#include <algorithm>
#include <fstream>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/config_arguments.hpp>
#include <wavescale/cli/installation.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/report/report.hpp>
#include <wavescale/sensitivity/sensitivity.hpp>
#include <wavescale/study/config_file.hpp>
#include <wavescale/study/overrides.hpp>
#include <wavescale/study/result_files.hpp>
#include <wavescale/sweep/slurm.hpp>

namespace wavescale::cli {
namespace {

namespace fs = std::filesystem;
using report::Unit;

struct Arguments : ConfigArguments {
  std::optional<std::string> parameters;
  std::optional<std::string> of;
  std::optional<std::int64_t> points;
  Jobs jobs;
};

/// By its name in any case, or by its symbol, in which g and G differ.
Parameter parameter_named(std::string_view word) {
  std::vector<std::string> names;
  for (const ParameterName& known : parameter_names) {
    if (word == known.symbol || canonical_key(word) == known.name) {
      return known.parameter;
    }
    names.emplace_back(known.name);
  }
  if (lower_case(word) == "bandwidth") {
    return Parameter::byte_gap;
  }
  throw InputError("--parameters: there is no \"{}\"; {}", word, suggest(word, names));
}

/// With which this process was started, and good from any folder.
std::string own_command() {
  std::string command = fmt::format("cd {} &&", shell_word(fs::current_path().string()));
  std::ifstream words("/proc/self/cmdline");
  for (std::string word; std::getline(words, word, '\0');) {
    command += fmt::format(" {}", shell_word(word));
  }
  return command;
}

Stage stage_named(const std::optional<std::string>& word) {
  const std::vector<std::string> stages{"application", "compression"};
  return static_cast<Stage>(
      Options({{"--of", word.value_or(stages.front())}}, "", "").choice("--of", stages));
}

SensitivityRequest request_of(const Arguments& arguments) {
  check_range("--points", arguments.points, 3, 12);
  const fs::path file = find_config(arguments.config);
  SensitivityRequest request{
      .config = lower_case(file.extension().string()) == ".wst"
                    ? Json{{"workload", {{"kind", "replay"}, {"file", file.filename().string()}}}}
                    : load_config(file),
      .folder = file.parent_path(),
      .stage = stage_named(arguments.of),
      .points = static_cast<int>(arguments.points.value_or(8)),
      .jobs = arguments.jobs.count(),
      .out = arguments.out,
      .command = own_command(),
      .add_files = [](const fs::path& folder) { write_report(folder, folder / report_name); }};
  for (const std::string& change : arguments.changes) {
    apply_override(request.config, change);
  }
  for (const std::string_view word :
       arguments.parameters ? split(*arguments.parameters, ',') : std::vector<std::string_view>()) {
    request.parameters.push_back(parameter_named(trim(word)));
  }
  return request;
}

void print_eager_limits(const Json& parameter) {
  std::string title =
      fmt::format("{:<4}{}", parameter["symbol"].get<std::string>(), parameter["name"].get<std::string>());
  for (const Json& point : parameter["points"]) {
    fmt::print("  {:21} {:>10} at {}\n", std::exchange(title, ""),
               report::show(point["slowdown"], Unit::percent), report::show(point["bytes"], Unit::bytes));
  }
}

void print_parameters(const Json& result) {
  for (const Json& parameter : result["parameters"]) {
    if (!parameter.contains("slowdown")) {
      print_eager_limits(parameter);
      continue;
    }
    fmt::print("  {:<4}{:<17} {:>10} for +{}\n", parameter["symbol"].get<std::string>(),
               parameter["name"].get<std::string>(), report::show(parameter["slowdown"], Unit::percent),
               report::show(parameter["unit_s"], Unit::seconds));
    for (const Json& entry : parameter.value("tolerated", Json::array())) {
      fmt::print("  {:21} {:>10} {} +{}{}\n", "", report::show(entry["slowdown"], Unit::percent),
                 entry["at_most_s"].is_null() ? "not by" : "at",
                 report::show(entry["added_s"], Unit::seconds),
                 entry.contains("bandwidth")
                     ? fmt::format(", which leaves {}", report::show(entry["bandwidth"], Unit::bandwidth))
                     : "");
    }
  }
}

Exit sensitivity(const Arguments& arguments) {
  arguments.check_out(sensitivity_name);
  const Json result = study_sensitivity(request_of(arguments));
  if (arguments.json) {
    print_json(result);
    return Exit::done;
  }
  print_finding(make_report(arguments.out).page);
  print_parameters(result);
  fmt::print("\nWrote {}, results.csv and report.html in {}\n", sensitivity_name, arguments.out);
  return Exit::done;
}

}  // namespace

Command sensitivity_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "sensitivity",
      .summary = "Raise each network parameter alone, and find which ones a program cares about",
      .example = "wavescale sensitivity stencil-cluster --out out/stencil --set ranks=64 --parameters L,G",
      .options =
          arguments->options({.config = "A run, as JSON, the name of an example, or a .wst trace",
                              .files = "sensitivity.json, the sweep and report.html",
                              .change = "platform=cluster"},
                             {{"--parameters", &arguments->parameters,
                               "Some of L,o_s,o_r,g_s,g_r,G,O,S, or their names; by default all"},
                              {"--of", &arguments->of, "application, the default, or compression"},
                              {"--points", &arguments->points, "Of each curve, from 3 to 12; 8 by default"},
                              arguments->jobs.option()}),
      .run = [arguments] { return sensitivity(*arguments); }};
}

}  // namespace wavescale::cli
