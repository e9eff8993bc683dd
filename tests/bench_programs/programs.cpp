// Predicts real programs from small recordings, and holds that against a large one. WAVESCALE_LULESH names
// LULESH's program, and WAVESCALE_NAS a folder with those of NAS's class B. The recordings are kept in
// out/studies/programs, and are not made again.
#include <cstdlib>

#include <fmt/ranges.h>

#include <wavescale/support/runs.hpp>
#include <wavescale/trace/format.hpp>
#include <wavescale/trace/summary.hpp>

#include "../probe/launch.hpp"

using namespace wavescale;
using namespace wavescale::test;

namespace {

struct Program {
  std::string name;
  /// The last is the one to predict.
  std::vector<int> ranks;
  std::function<std::string(int ranks)> command;
};

std::string lammps_on(int ranks) {
  const int shortest = ranks == 27 ? 3 : std::min(ranks / 16, 4);
  const int longer = static_cast<int>(std::lround(std::sqrt(ranks / shortest)));
  return fmt::format("lmp -log none -screen none -in '{}' -var x {} -var y {} -var z {}",
                     (source_dir() / "configs/samples/in.melt").string(), shortest, longer, longer);
}

std::vector<Program> programs() {
  std::vector<Program> found{{"melt", {27, 32, 64, 256}, lammps_on}};
  if (const char* const lulesh = std::getenv("WAVESCALE_LULESH")) {
    found.push_back({"lulesh", {27, 64, 125, 512}, [lulesh](int /*ranks*/) {
                       return fmt::format("'{}' -s 16 -i 20 -q", lulesh);
                     }});
  }
  if (const char* const nas = std::getenv("WAVESCALE_NAS")) {
    for (const std::string name : {"cg", "mg", "ft", "lu"}) {
      // CG's grid is square only for even powers of two.
      found.push_back({name, name == "cg" ? std::vector{4, 16, 64, 256} : std::vector{16, 32, 64, 256},
                       [=](int /*ranks*/) { return fmt::format("'{}/{}.B.x'", nas, name); }});
    }
  }
  return found;
}

std::filesystem::path recording_of(const Program& program, int ranks) {
  std::filesystem::path out =
      source_dir() / "out/studies/programs" / fmt::format("{}-{}", program.name, ranks);
  if (!std::filesystem::exists(out / "trace.wst")) {
    succeed(shell(ScratchDir(), fmt::format("{} wavescale record --clock cpu --trace --out '{}' -- {}",
                                            mpirun(ranks), out.string(), program.command(ranks))));
  }
  return out;
}

void print_row(const Program& program) {
  std::string small;
  for (const int ranks : std::span(program.ranks).first(program.ranks.size() - 1)) {
    small += fmt::format(" '{}'", recording_of(program, ranks).string());
  }
  const std::filesystem::path large = recording_of(program, program.ranks.back());
  const ScratchDir folder;
  const nlohmann::json found =
      json_of(folder, fmt::format("wavescale predict {} --ranks {} --platform cluster --out out", small,
                                  program.ranks.back()))["prediction"];
  const double real_s =
      json_of(folder, fmt::format("wavescale replay '{}' --platform cluster", large.string()))["makespan_s"];
  const trace::Traffic real = summarise(trace::read_trace(large / "trace.wst")).messages;
  const auto off = [](double predicted, double truth) {
    return predicted == truth ? "exact" : fmt::format("{:+.2f}%", 100 * (predicted / truth - 1));
  };
  const auto ms = [&](const char* key) { return 1e3 * found[key].get<double>(); };
  fmt::print("| {} | {} | {} | {} | {:+.0f}% | {:.0f} ms ({:.0f} to {:.0f}) | {:.0f} ms | {:+.0f}% |\n",
             program.name, fmt::join(program.ranks, ", "),
             off(found["messages"], static_cast<double>(real.count)), off(found["bytes"], real.bytes),
             100 * found["check"]["error"].get<double>(), ms("time_s"), ms("low_s"), ms("high_s"),
             1e3 * real_s, ms("time_s") / 10 / real_s - 100);
  std::fflush(stdout);
}

}  // namespace

int main() try {
  fmt::print(
      "| program | ranks | messages | bytes | check | predicted | replayed | error |\n| --- | --- | --- | "
      "--- | --- | --- | --- | --- |\n");
  std::ranges::for_each(programs(), print_row);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
