#include <algorithm>
#include <fstream>
#include <thread>

#include <fmt/format.h>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/report/report.hpp>
#include <wavescale/sensitivity/sensitivity.hpp>
#include <wavescale/study/overrides.hpp>
#include <wavescale/study/run_folder.hpp>
#include <wavescale/sweep/slurm.hpp>

namespace wavescale::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  std::string config;
  std::string out;
  std::vector<std::string> changes;
  std::optional<std::string> parameters;
  std::optional<std::string> of;
  std::optional<std::int64_t> points;
  std::optional<std::int64_t> jobs;
  bool json = false;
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

SensitivityRequest request_of(const Arguments& arguments) {
  const fs::path file = arguments.config;
  SensitivityRequest request{
      .config = lower_case(file.extension().string()) == ".wst"
                    ? Json{{"workload", {{"kind", "replay"}, {"file", file.filename().string()}}}}
                    : parse_config(read_text(file), file.string()),
      .folder = file.parent_path(),
      .stage =
          lower_case(arguments.of.value_or("")) == "compression" ? Stage::compression : Stage::application,
      .points = static_cast<int>(std::clamp<std::int64_t>(arguments.points.value_or(8), 0, 100)),
      .jobs = static_cast<std::size_t>(
          arguments.jobs.value_or(std::max(std::thread::hardware_concurrency(), 1U))),
      .out = arguments.out,
      .command = own_command()};
  if (request.stage == Stage::application &&
      lower_case(arguments.of.value_or("application")) != "application") {
    throw InputError("--of must be application or compression");
  }
  if (request.points < 3 || request.points > 12 || arguments.jobs.value_or(1) < 1) {
    throw InputError("--points must be from 3 to 12, and --jobs at least 1");
  }
  for (const std::string& change : arguments.changes) {
    apply_override(request.config, change);
  }
  for (const std::string_view word :
       arguments.parameters ? split(*arguments.parameters, ',') : std::vector<std::string_view>()) {
    request.parameters.push_back(parameter_named(trim(word)));
  }
  return request;
}

void print_parameters(const Json& result) {
  using report::Unit;
  for (const Json& parameter : result["parameters"]) {
    if (!parameter.contains("slowdown")) {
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
  const Json result = study_sensitivity(request_of(arguments));
  const report::Page page = make_report(arguments.out).page;
  report::write_page(page, fs::path(arguments.out) / report_name);
  if (arguments.json) {
    fmt::print("{}", to_text(result));
    return Exit::done;
  }
  fmt::print("{}\n\n{}\n\n", page.headline, fmt::join(page.finding, "\n"));
  print_parameters(result);
  fmt::print("\nWrote {}, results.csv and report.html in {}\n", sensitivity_name, arguments.out);
  return Exit::done;
}

}  // namespace

Command sensitivity_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "sensitivity",
          .summary = "Raise each network parameter alone, and find which ones a program cares about",
          .example =
              "wavescale sensitivity configs/runs/stencil-cluster.json --out out/stencil --parameters "
              "latency,bandwidth",
          .options = {{"CONFIG", &arguments->config, "A run, as JSON, or a .wst trace"},
                      {"--out", &arguments->out,
                       "The folder that receives sensitivity.json, the sweep and report.html", true},
                      {"--set", &arguments->changes,
                       "Change a key of the config, as in platform=cluster; may be repeated"},
                      {"--parameters", &arguments->parameters,
                       "Some of L,o_s,o_r,g_s,g_r,G,O,S, or their names; by default all"},
                      {"--of", &arguments->of, "application, the default, or compression"},
                      {"--points", &arguments->points, "Of each curve; 8 by default"},
                      {"--jobs", &arguments->jobs,
                       "Runs at once, memory permitting; by default one for each core"},
                      {"--json", &arguments->json, "Print only JSON"}},
          .run = [arguments] { return sensitivity(*arguments); }};
}

}  // namespace wavescale::cli
