// What the probe costs: for each call, and on LAMMPS's melt example.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include <nlohmann/json.hpp>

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

/// The sampler's own thread shares the program's core, so its time is among the gaps.
void print_cost_of_sampling() {
  fmt::print("\nThe share of its time in which a program is interrupted. Sampling may add 1%.\n\n");
  const ScratchDir folder;
  succeed(compile(folder, "mpicc.openmpi", "gaps.c"));
  for (const std::string_view sampling : {"off", "auto", "timer"}) {
    double least = 1;
    for (int repeat = 0; repeat < 3; ++repeat) {
      const std::string command = fmt::format("{} taskset -c 0 wavescale record --sampling {} -- ./app",
                                              mpirun("openmpi", 1), sampling);
      least = std::min(least, parse_number<double>(trim(succeed(shell(folder, command)).out)).value());
    }
    fmt::print("--sampling {}: {:.2f}%\n", sampling, 100 * least);
  }
}

/// Seconds, with one entry for each round.
struct MeltTimes {
  std::vector<double> loop;
  std::vector<double> job;
  std::vector<double> own;
};

void time_melt(const ScratchDir& folder, int ranks, std::string_view probe, MeltTimes& times) {
  const std::string command = fmt::format(
      "mpirun.openmpi --allow-run-as-root -n {} {} lmp -log none -in /usr/share/lammps/examples/melt/in.melt",
      ranks, probe);
  const auto began = std::chrono::steady_clock::now();
  const std::string out = succeed(shell(folder, command)).out;
  times.job.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  const auto words = split_words(std::string_view(out).substr(out.find("Loop time of")));
  times.loop.push_back(parse_number<double>(words.at(3)).value());
  if (!probe.empty()) {
    const auto summary = nlohmann::json::parse(read_text(folder / "wavescale-out/record.json"));
    times.own.push_back(summary["cost"]["own_s"].get<double>());
  }
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The median over the rounds, and its 95% confidence interval from the order statistics.
std::string slowdown(std::vector<double> with, const std::vector<double>& without) {
  std::ranges::transform(with, without, with.begin(),
                         [](double slow, double plain) { return 100 * (slow / plain - 1); });
  std::ranges::sort(with);
  const std::size_t middle = with.size() / 2;
  const auto reach = static_cast<std::size_t>(std::ceil(0.98 * std::sqrt(static_cast<double>(with.size()))));
  return fmt::format("{:+.1f}% ({:+.1f} to {:+.1f})", with[middle], with[middle - reach],
                     with[middle + reach]);
}

/// A machine's speed drifts, so each run is held against the plain one of its own round.
void print_cost_on_melt() {
  constexpr std::size_t rounds = 75;
  fmt::print("\nLAMMPS's melt example: medians of {} rounds, with 95% intervals. The target is 2%.\n\n",
             rounds);
  fmt::print(
      "| ranks | probe | LAMMPS's loop | the whole job | the probe's own time |\n"
      "| --- | --- | --- | --- | --- |\n");
  const std::array<std::string, 3> probes{
      "", fmt::format("-x LD_PRELOAD='{}'", (build_dir() / "probe/libwavescale-probe-openmpi.so").string()),
      "wavescale record --"};
  for (const int ranks : {1, 2}) {
    const ScratchDir folder;
    std::array<MeltTimes, probes.size()> times;
    for (std::size_t run = 0; run < rounds * probes.size(); ++run) {
      const std::size_t which = (run + run / probes.size()) % probes.size();  // each is first in turn
      time_melt(folder, ranks, probes[which], times[which]);
    }
    const MeltTimes& plain = times[0];
    fmt::print("| {} | none | {:.0f} ms | {:.0f} ms | |\n", ranks, 1e3 * median_of(plain.loop),
               1e3 * median_of(plain.job));
    for (const auto& [name, with] : {std::pair("preloaded", times[1]), std::pair("`record`", times[2])}) {
      fmt::print("| {} | {} | {} | {} | {:.1f} ms |\n", ranks, name, slowdown(with.loop, plain.loop),
                 slowdown(with.job, plain.job), 1e3 * median_of(with.own));
    }
  }
}

}  // namespace

int main() try {
  print_cost_of_calls();
  print_cost_of_sampling();
  print_cost_on_melt();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
