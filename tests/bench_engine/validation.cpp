// loggp against SMPI, on the same machine and the same program. Arguments choose rows by words that they
// contain.
#include <algorithm>

#include <wavescale/base/files.hpp>
#include <wavescale/base/units.hpp>
#include <wavescale/support/runs.hpp>

using namespace wavescale;

namespace {

struct Case {
  std::string_view name;
  std::string_view workload;
  std::vector<int> ranks;
  int steps;
};

/// SMPI needs many minutes for each step that congests 4,096 ranks, so the heaviest cases have only 512.
std::vector<Case> cases() {
  const std::vector<int> both{512, 4096};
  return {
      {"amr", R"({"kind": "amr"})", both, 2},
      {"amr, rebalanced", R"({"kind": "amr", "regrid_every": 1, "rebalance_every": 1})", both, 2},
      {"synthetic", R"({"kind": "synthetic"})", both, 1},
      {"matrix", R"({"kind": "matrix", "file": "wave.csv"})", both, 2},
      {"amr, no compute", R"({"kind": "amr", "cell_flops": 0})", {512}, 1},
      {"amr, no compute, blocks of 8 cells",
       R"({"kind": "amr", "cell_flops": 0, "block_cells": 2, "variables": 1})", both, 1},
      {"amr, rebalanced, no compute",
       R"({"kind": "amr", "regrid_every": 1, "rebalance_every": 1, "cell_flops": 0})",
       {512},
       2},
      {"synthetic, no compute, 64 B halos", R"({"kind": "synthetic", "compute": 0, "halo": 64})", both, 1},
      {"synthetic, no compute, 8 KiB halos", R"({"kind": "synthetic", "compute": 0})", both, 1},
      {"synthetic, no compute, 256 KiB halos", R"({"kind": "synthetic", "compute": 0, "halo": "256KiB"})",
       both, 1},
      {"matrix, next to no compute", R"({"kind": "matrix", "file": "wave.csv", "unit": "100us"})", both, 2},
      {"all-to-all of 16 KiB", R"({"kind": "synthetic", "compute": 0, "alltoall": "16KiB"})", {512}, 1},
  };
}

double gap_percent(const nlohmann::json& smpi, const nlohmann::json& loggp, const char* key) {
  return 100 * (loggp["simulated"][key].get<double>() / smpi["simulated"][key].get<double>() - 1);
}

void measure(const Case& run, std::string_view platform, int ranks, std::string_view label) {
  const test::ScratchDir folder;
  std::filesystem::copy(test::source_dir() / "configs/regression/wave.csv", folder.path());
  const std::string config =
      fmt::format(R"({{"platform": "{}", "ranks": {}, "steps": {}, "eager_sends": true, "workload": {}}})",
                  platform, ranks, run.steps, run.workload);
  const auto smpi = test::result_of(folder, config, "--set engine=smpi");
  const auto loggp = test::result_of(folder, config, "--set engine=loggp");
  fmt::print("| {} | {} | {:+.1f}% | {:+.1f}% | {:.0f} |\n", label,
             format_quantity(smpi["simulated"]["app_s"], Dimension::time), gap_percent(smpi, loggp, "app_s"),
             gap_percent(smpi, loggp, "compress_s"), smpi["host"]["cpu_s"].get<double>());
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  fmt::print(
      "\nTarget: loggp within 10% of SMPI.\n\n"
      "| workload | platform | ranks | SMPI's `app_s` | gap in `app_s` | gap in `compress_s` | SMPI's CPU s "
      "|\n"
      "| --- | --- | --- | --- | --- | --- | --- |\n");
  for (const Case& run : cases()) {
    for (const std::string_view platform : {"bgl", "cluster"}) {
      for (const int ranks : run.ranks) {
        const std::string label = fmt::format("{} | {} | {}", run.name, platform, ranks);
        if (std::ranges::all_of(
                words, [&](const std::string& word) { return label.find(word) != std::string::npos; })) {
          measure(run, platform, ranks, label);
        }
      }
    }
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
