#include <algorithm>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/config_arguments.hpp>
#include <wavescale/cli/installation.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/report/report.hpp>
#include <wavescale/study/result_files.hpp>
#include <wavescale/study/wording.hpp>
#include <wavescale/sweep/axis.hpp>
#include <wavescale/sweep/runner.hpp>
#include <wavescale/sweep/slurm.hpp>
#include <wavescale/sweep/table.hpp>

namespace wavescale::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments : ConfigArguments {
  Jobs jobs;
  std::optional<std::string> shard;
  std::optional<std::string> only_case;
  std::optional<std::int64_t> slurm;
  bool merge = false;
  bool quick = false;

  void check() const {
    check_out(sweep_name);
    check_range("--slurm", slurm, 1, max_sweep_cases);
    if (std::ranges::count(std::array{shard.has_value(), only_case.has_value(), slurm.has_value(), merge},
                           true) > 1) {
      throw InputError("give only one of --shard, --case, --slurm and --merge");
    }
  }

  /// Good from any folder.
  std::string command() const {
    return fmt::format("{} sweep {} --out {}{}", shell_word(program_path("wavescale").string()),
                       shell_word(fs::absolute(config).string()), shell_word(fs::absolute(out).string()),
                       quick ? " --quick" : "");
  }
};

std::vector<std::size_t> chosen_cases(const Arguments& arguments, const Shard& shard,
                                      const SweepFolder& folder) {
  if (!arguments.only_case) {
    return cases_of(shard, folder.forecasts.cases);
  }
  const std::vector<Case>& cases = folder.sweep.cases;
  const auto found = std::ranges::find(cases, *arguments.only_case, &Case::id);
  if (found == cases.end()) {
    throw InputError("--case: the sweep has no case \"{}\"; --dry-run lists them", *arguments.only_case);
  }
  return {static_cast<std::size_t>(found - cases.begin())};
}

void list_cases(const SweepFolder& folder, std::vector<std::size_t> chosen, bool json) {
  std::ranges::sort(chosen);
  Json listed = Json::array();
  std::size_t width = 0;
  for (const std::size_t index : chosen) {
    width = std::max(width, folder.sweep.cases[index].id.size());
  }
  for (const std::size_t index : chosen) {
    const Case& one = folder.sweep.cases[index];
    const Forecast& forecast = folder.forecasts.cases[index];
    const bool finished = !folder.out.empty() && folder.of_case(index).result();
    listed.push_back({{"id", one.id},
                      {"values", one.values},
                      {"engine", forecast.engine},
                      {"finished", finished},
                      {"estimate", {{"memory_bytes", forecast.memory_bytes}, {"cpu_s", forecast.seconds}}}});
    if (!json) {
      fmt::print("{:{}}  {:5} {:>9} {:>9}  {}\n", one.id, width, forecast.engine,
                 as_size(forecast.memory_bytes), finished ? "finished" : as_time(forecast.seconds),
                 one.description);
    }
  }
  fmt::print("{}", json ? to_text({{"cases", listed}})
                        : fmt::format("{} cases; their memory and CPU time are estimates\n", chosen.size()));
}

void write_slurm_script(const Arguments& arguments, const SweepFolder& folder) {
  const fs::path script = folder.out / "sweep.sbatch";
  const std::size_t shards = std::min(static_cast<std::size_t>(*arguments.slurm), folder.sweep.cases.size());
  make_folder(folder.out);
  write_text(script, slurm_script(folder, shards, arguments.command()));
  fmt::print("{}", arguments.json ? to_text({{"script", script.string()}, {"shards", shards}})
                                  : fmt::format("Wrote an array of {} jobs. Submit it with:\n  sbatch {}\n",
                                                shards, shell_word(script.string())));
}

void print_outcome(const Table& table, std::size_t ran, const Arguments& arguments) {
  Json outcome{{"cases", table.rows.size()}, {"ran", ran}};
  std::string counts;
  for (const char* status : {"done", "unmet", "failed", "pending"}) {
    outcome[status] = table.count(status);
    counts += table.count(status) > 0 ? fmt::format(", {} {}", table.count(status), status) : "";
  }
  for (const Json& row : table.rows) {
    if (row.contains("message")) {
      fmt::print(stderr, "{} {}: {}\n{}", row["status"].get<std::string>(), row["id"].get<std::string>(),
                 row["message"].get<std::string>(),
                 row.contains("rerun") ? fmt::format("  {}\n", row["rerun"].get<std::string>()) : "");
    }
  }
  fmt::print("{}", arguments.json ? to_text(outcome)
                                  : fmt::format("{} cases{}. Wrote results.csv and report.html in {}\n",
                                                table.rows.size(), counts, arguments.out));
}

/// A launcher ends all its processes when one fails, so a shard keeps quiet while another may be at work: on
/// a pending case, or on one that failed in an earlier launch.
bool others_may_run(const SweepFolder& folder, const Table& table, const Shard& shard) {
  for (std::size_t index = 0; shard.launched && index < table.rows.size(); ++index) {
    const Json& status = table.rows[index]["status"];
    if (status == "pending" ||
        (status == "failed" && folder.of_case(index).failure().value_or(Failure()).launch != shard.launch)) {
      return true;
    }
  }
  return false;
}

Table publish_with_page(const SweepFolder& folder) {
  return publish_table(folder, [](const fs::path& staged) { write_report(staged, staged / report_name); });
}

RunnerOptions runner_options(const Arguments& arguments, const Shard& shard, const SweepFolder& folder) {
  RunnerOptions options{
      shard.launched && !arguments.jobs.given ? 1 : arguments.jobs.count(), shard,
      [&](const Case& one) { return fmt::format("{} --case {}", arguments.command(), one.id); }};
  // An earlier sweep's result is replaced only by a later one's, and not by its beginnings.
  if (!has_whole_table(folder.out)) {
    options.show_so_far = [&] { publish_with_page(folder); };
  }
  return options;
}

Exit sweep(Arguments arguments) {
  arguments.check();
  arguments.config = find_config(arguments.config);
  const Shard shard = arguments.shard ? read_shard(*arguments.shard) : Shard();
  SweepFolder folder{.sweep = load_sweep(arguments.config, arguments.quick), .out = arguments.out};
  folder.forecasts = Forecaster().of(folder.sweep);
  check_charts(Options(Json{{"charts", folder.sweep.charts}}, "", {}), folder.forecasts.columns);
  print_notes(folder.sweep.warnings, "warning");
  const std::vector<std::size_t> chosen = chosen_cases(arguments, shard, folder);
  if (arguments.dry_run) {
    list_cases(folder, chosen, arguments.json);
    return Exit::done;
  }
  if (arguments.slurm) {
    write_slurm_script(arguments, folder);
    return Exit::done;
  }
  if (arguments.merge && !fs::is_directory(folder.out / "cases")) {
    throw InputError("--merge: \"{}\" has no cases", arguments.out);
  }
  const std::size_t ran =
      arguments.merge ? 0 : run_cases(folder, chosen, runner_options(arguments, shard, folder));
  const Table table = publish_with_page(folder);
  if (others_may_run(folder, table, shard)) {
    return Exit::done;
  }
  print_outcome(table, ran, arguments);
  const auto any_is = [&](const char* status) {
    return shard.launched ? table.count(status) > 0 : std::ranges::any_of(chosen, [&](std::size_t index) {
      return table.rows[index]["status"] == status;
    });
  };
  if (any_is("failed") || any_is("pending")) {
    return Exit::failed;
  }
  return any_is("unmet") ? Exit::unmet_expectation : Exit::done;
}

}  // namespace

Command sweep_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "sweep",
      .summary = "Make a run for each combination of some keys, and put the results in one table",
      .example = "wavescale sweep scaling --out out/scaling --quick",
      .options = arguments->options(
          {.name = "SWEEP",
           .config = "The sweep, as JSON, or the name of an example",
           .files = "cases/, results.csv and report.html",
           .dry_run = "Check and list the cases, without running"},
          {arguments->jobs.option(),
           {"--shard", &arguments->shard, "Run a part of the cases: I/N, or launcher under mpirun or srun"},
           {"--slurm", &arguments->slurm, "Run nothing, and write a Slurm job array of so many shards"},
           {"--case", &arguments->only_case, "Run only the case with this id"},
           {"--merge", &arguments->merge, "Run nothing, and make the table of the cases that are there"},
           {"--quick", &arguments->quick, "Run the sweep's quick form"}}),
      .run = [arguments] { return sweep(*arguments); }};
}

}  // namespace wavescale::cli
