// Whole runs of `amr` on `bgl`, compression and verification included. Arguments choose rows by their
// numbers.
#include <algorithm>
#include <map>

#include <wavescale/base/units.hpp>
#include <wavescale/support/runs.hpp>

using namespace wavescale;

namespace {

struct Case {
  std::string_view engine;
  int ranks;
  int steps;
  bool contention;
  std::string_view target;
};

constexpr auto cases = std::to_array<Case>({{"loggp", 104'858, 64, false, ""},
                                            {"loggp", 1 << 20, 64, false, "300 s, 6 GiB"},
                                            {"loggp", 1 << 20, 64, true, "900 s, 6 GiB"},
                                            {"loggp", 1 << 20, 32, true, "600 s, 12 GiB"},
                                            {"loggp", 1 << 22, 32, true, "16 GiB"},
                                            {"smpi", 4096, 32, true, "runs"},
                                            {"smpi", 16'384, 16, true, "300 s"},
                                            {"smpi", 131'072, 8, true, "900 s"}});

/// Returns the wall time.
double measure(const Case& run, std::size_t number) {
  const test::ScratchDir folder;
  const auto result = test::result_of(
      folder,
      fmt::format(
          R"({{"engine": "{}", "ranks": {}, "steps": {}, "contention": {}, "workload": {{"kind": "amr"}}}})",
          run.engine, run.ranks, run.steps, run.contention));
  const auto plan = test::json_of(folder, "wavescale run run.json --dry-run");
  fmt::print("| {} | {}{} | {} | {} | {} | {} | {:.0f} | {:.0f} | {} | {} | {} |\n", number, run.engine,
             result["network"]["eager_sends"] == true ? "" : ", not eager",
             format_count(static_cast<std::uint64_t>(run.ranks)), run.steps, run.contention ? "on" : "off",
             format_count(result["messages"]), result["host"]["wall_s"].get<double>(),
             result["host"]["cpu_s"].get<double>(),
             format_quantity(result["host"]["peak_rss_bytes"], Dimension::size),
             format_quantity(plan["estimate"]["memory_bytes"], Dimension::size), run.target);
  std::fflush(stdout);
  return result["host"]["wall_s"];
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> chosen(argv + 1, argv + argc);
  fmt::print(
      "\n| | engine | ranks | steps | contention | messages | wall s | CPU s | memory | estimated | target "
      "|\n"
      "| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |\n");
  std::map<std::size_t, double> wall_s;
  for (std::size_t number = 1; number <= cases.size(); ++number) {
    if (chosen.empty() || std::ranges::count(chosen, std::to_string(number)) > 0) {
      wall_s[number] = measure(cases[number - 1], number);
    }
  }
  if (wall_s.contains(1) && wall_s.contains(2)) {
    fmt::print("\nTen times the ranks take {:.1f} times the time. Target: at most 15.\n",
               wall_s[2] / wall_s[1]);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
