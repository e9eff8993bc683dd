// The whole command, without the bootstrap: on ten million intervals in a text file, and on 65,536 ranks.
#include <functional>

#include <sys/resource.h>

#include <wavescale/base/files.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/support/runs.hpp>

using namespace wavescale;

namespace {

rusage children_usage() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage;
}

double cpu_seconds(const rusage& usage) {
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

void measure(const test::ScratchDir& folder, std::string_view name, std::string_view arguments) {
  const double before = cpu_seconds(children_usage());
  const auto summary = test::json_of(folder, fmt::format("wavescale intervals --bootstrap 0 {}", arguments));
  const rusage after = children_usage();
  fmt::print("| {} | {} | {} | {:.1f} | {} |\n", name, summary["count"].dump(),
             summary["power_law"]["thinned"].dump(), cpu_seconds(after) - before, after.ru_maxrss / 1024);
  std::fflush(stdout);
}

void measure_values(std::string_view name, std::string_view arguments,
                    const std::function<double(Random&)>& draw) {
  const test::ScratchDir folder;
  StagedFile file(folder / "values.txt");
  Random random(1);
  for (int piece = 0; piece < 1000; ++piece) {
    std::string text;
    for (int line = 0; line < 10'000; ++line) {
      text += fmt::format("{}\n", draw(random));
    }
    file.append(text);
  }
  file.commit();
  measure(folder, name, fmt::format("--values values.txt {}", arguments));
}

}  // namespace

int main() try {
  fmt::print(
      "\nTarget: ten million in under 10 s.\n\n| input | intervals | thinned | CPU seconds | peak MiB so far "
      "|\n| --- | --- | --- | --- | --- |\n");
  const test::ScratchDir folder;
  folder.write("run.json", R"({"platform": "bgp", "ranks": 65536, "workload": {"kind": "stencil"}})");
  for (const int steps : {8, 32}) {
    measure(folder, fmt::format("stencil, 65,536 ranks, {} steps", steps),
            fmt::format("run.json --set steps={}", steps));
  }
  measure_values("Pareto", "", [](Random& random) { return std::exp(random.exponential() / 1.5); });
  measure_values("lognormal", "", [](Random& random) { return std::exp(2 * random.normal()); });
  measure_values("whole numbers", "--discrete",
                 [](Random& random) { return std::floor(100 * std::exp(random.exponential())); });
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
