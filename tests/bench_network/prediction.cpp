// Closes the loop on this host: calibrates it, runs programs for real on two ranks, and predicts the same
// runs. It needs two idle cores.
#include <algorithm>

#include <wavescale/base/files.hpp>
#include <wavescale/base/units.hpp>
#include <wavescale/support/runs.hpp>

using namespace wavescale;
using nlohmann::json;

namespace {

constexpr int repeats = 5;
constexpr std::string_view mpirun = "mpirun --allow-run-as-root -n 2";

struct Comparison {
  double measured_s = 0;
  double predicted_s = 0;
  /// Of the prediction, what is not the busier rank's computing. Only that part is really predicted.
  double waiting = 0;
};

/// The run with the median measured time.
template <typename Compare>
void print_row(std::string_view name, Compare compare) {
  std::vector<Comparison> runs(repeats);
  std::ranges::generate(runs, compare);
  std::ranges::sort(runs, {}, &Comparison::measured_s);
  const Comparison& median = runs[repeats / 2];
  const auto as_time = [](double seconds) { return format_quantity(seconds, Dimension::time); };
  fmt::print("| {} | {:.0f}% | {} ({} to {}) | {} | {:+.1f}% |\n", name, 100 * median.waiting,
             as_time(median.measured_s), as_time(runs.front().measured_s), as_time(runs.back().measured_s),
             as_time(median.predicted_s), 100 * (median.predicted_s / median.measured_s - 1));
  std::fflush(stdout);
}

void compare_workload(const test::ScratchDir& folder, std::string_view name, std::string_view workload,
                      int steps) {
  const json predicted = test::result_of(
      folder,
      fmt::format(
          R"({{"platform": {{"base": "here.json", "node": {{"core_speed": "50GF"}}}}, "ranks": 2, "steps": {}, "workload": {}}})",
          steps, workload),
      "--set engine=loggp");
  const double predicted_s = predicted["simulated"]["app_s"];
  double computing_s = 0;
  for (const json& region : predicted["regions"]) {
    computing_s += region["total"].get<double>() / 2;
  }
  print_row(name, [&] {
    const json real = test::json_of(folder, fmt::format("{} wavescale-mpi run.json --out real", mpirun));
    return Comparison{real["simulated"]["app_s"], predicted_s, 1 - computing_s / predicted_s};
  });
}

void compare_lammps(const test::ScratchDir& folder, std::string_view name, int cells, int steps) {
  folder.write("in.liquid", fmt::format(R"(units lj
atom_style atomic
lattice fcc 0.8442
region box block 0 {0} 0 {0} 0 {0}
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 1
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix 1 all nve
run {1}
)",
                                        cells, steps));
  print_row(name, [&] {
    const test::Outcome outcome = test::shell(
        folder, fmt::format("{} wavescale record --out lmp --trace -- lmp -log none -in in.liquid", mpirun));
    if (outcome.status != 0) {
      throw Error("LAMMPS failed: {}{}", outcome.out, outcome.err);
    }
    const json replay =
        test::json_of(folder, "wavescale replay lmp/trace.wst --platform here.json --engine loggp");
    return Comparison{json::parse(read_text(folder / "lmp/record.json"))["run_s"], replay["makespan_s"],
                      1 - replay["efficiency"]["communication"].get<double>()};
  });
}

}  // namespace

int main() try {
  const test::ScratchDir folder;
  const json fit = test::json_of(folder, fmt::format("{} wavescale calibrate --out here.json", mpirun));
  fmt::print(
      "\nThe fit has {} pieces, and errs by {:.1f}% in the median and {:.1f}% at worst. The aim below is "
      "10%.\n\n"
      "| program | not computing | measured (range of {}) | predicted | error |\n| --- | --- | --- | --- | "
      "--- |\n",
      fit["platform"]["mpi"]["protocols"].size(), 100 * fit["median_error"].get<double>(),
      100 * fit["worst_error"].get<double>(), repeats);
  compare_workload(folder, "`stencil`", R"({"kind": "stencil"})", 500);
  compare_workload(folder, "`stencil`, 8 cells", R"({"kind": "stencil", "cells": 8})", 10000);
  compare_workload(folder, "`cg`", R"({"kind": "cg"})", 1000);
  compare_workload(folder, "`fft`", R"({"kind": "fft"})", 50);
  compare_lammps(folder, "LAMMPS, 4,000 atoms", 10, 500);
  compare_lammps(folder, "LAMMPS, 256 atoms", 4, 5000);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
