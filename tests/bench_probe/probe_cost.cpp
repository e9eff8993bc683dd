// What the probe costs: for each call, and on LAMMPS's melt example.
#include <algorithm>
#include <array>
#include <chrono>

#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>

#include "../probe/launch.hpp"

using namespace wavescale;
using namespace wavescale::test;

namespace {

using CallTimes = std::array<double, 3>;

CallTimes time_calls(const ScratchDir& folder, std::string_view mpi, std::string_view record) {
  CallTimes best{1e9, 1e9, 1e9};
  for (int repeat = 0; repeat < 3; ++repeat) {
    const std::string out = succeed(shell(folder, fmt::format("{} {} ./app", mpirun(mpi, 1), record))).out;
    std::ranges::transform(best, split_words(out), best.begin(), [](double so_far, std::string_view printed) {
      return std::min(so_far, parse_number<double>(printed).value());
    });
  }
  return best;
}

void print_cost_of_calls() {
  fmt::print("\nNanoseconds added to each call. The target, with the default options, is 200.\n\n");
  fmt::print("| MPI | options | Sendrecv | Isend, Wait | Allreduce |\n| --- | --- | --- | --- | --- |\n");
  for (const std::string_view mpi : {"openmpi", "mpich"}) {
    const ScratchDir folder;
    succeed(compile(folder, fmt::format("mpicc.{}", mpi), "calls.c"));
    const CallTimes plain = time_calls(folder, mpi, "");
    for (const std::string_view options : {"", "--steps 1ms", "--clock cpu", "--trace"}) {
      CallTimes added = time_calls(folder, mpi, fmt::format("wavescale record {} --", options));
      std::ranges::transform(added, plain, added.begin(), std::minus());
      fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.0f} |\n", mpi, options, added[0], added[1], added[2]);
    }
  }
}

/// The quickest so far, in seconds.
struct MeltTimes {
  double loop = 1e9;
  double job = 1e9;
  double job_cpu = 1e9;
  double own = 1e9;
};

double cpu_seconds_of_children() {
  rusage used{};
  getrusage(RUSAGE_CHILDREN, &used);
  return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

void time_melt(const ScratchDir& folder, int ranks, std::string_view record, MeltTimes& best) {
  const double cpu_before = cpu_seconds_of_children();
  const auto began = std::chrono::steady_clock::now();
  const std::string out =
      succeed(shell(folder, fmt::format("{} {} lmp -log none -in /usr/share/lammps/examples/melt/in.melt",
                                        mpirun("openmpi", ranks), record)))
          .out;
  best.job =
      std::min(best.job, std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  best.job_cpu = std::min(best.job_cpu, cpu_seconds_of_children() - cpu_before);
  const auto words = split_words(std::string_view(out).substr(out.find("Loop time of")));
  best.loop = std::min(best.loop, parse_number<double>(words.at(3)).value());
  if (!record.empty()) {
    const auto summary = nlohmann::json::parse(read_text(folder / "wavescale-out/record.json"));
    best.own = std::min(best.own, summary["cost"]["own_s"].get<double>());
  }
}

void print_cost_on_melt() {
  constexpr int repeats = 15;
  fmt::print("\nLAMMPS's melt example, the best of {} runs. The target is 2%.\n\n", repeats);
  fmt::print(
      "| ranks | probe | LAMMPS's loop time | the probe's own time | the whole job | its CPU time |\n"
      "| --- | --- | --- | --- | --- | --- |\n");
  const std::array<std::string, 3> starts{
      "", fmt::format("-x LD_PRELOAD='{}'", (build_dir() / "probe/libwavescale-probe-openmpi.so").string()),
      "wavescale record --"};
  for (const int ranks : {1, 2}) {
    const ScratchDir folder;
    std::array<MeltTimes, starts.size()> times;
    for (std::size_t run = 0; run < repeats * starts.size(); ++run) {
      time_melt(folder, ranks, starts[run % starts.size()], times[run % starts.size()]);
    }
    const MeltTimes& plain = times[0];
    fmt::print("| {} | none | {:.0f} ms | | {:.0f} ms | {:.0f} ms |\n", ranks, 1e3 * plain.loop,
               1e3 * plain.job, 1e3 * plain.job_cpu);
    for (const auto& [name, with] : {std::pair("preloaded", times[1]), std::pair("`record`", times[2])}) {
      fmt::print(
          "| {} | {} | {:+.1f}% | {:.1f} ms, {:.1f}% of the loop | {:+.0f} ms, {:+.1f}% | {:+.0f} ms |\n",
          ranks, name, 100 * (with.loop / plain.loop - 1), 1e3 * with.own, 100 * with.own / plain.loop,
          1e3 * (with.job - plain.job), 100 * (with.job / plain.job - 1),
          1e3 * (with.job_cpu - plain.job_cpu));
    }
  }
}

}  // namespace

int main() try {
  print_cost_of_calls();
  print_cost_on_melt();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
