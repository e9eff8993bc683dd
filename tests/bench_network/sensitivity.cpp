// A latency curve of 8 points for the stencil on 65,536 ranks, with its tolerances and its critical path.
#include <chrono>

#include <wavescale/support/runs.hpp>

using namespace wavescale;

int main() try {
  fmt::print(
      "\nTarget: under 60 s.\n\n| platform | steps | cases | dT/dL | seconds |\n| --- | --- | --- | --- | "
      "--- |\n");
  for (const std::string_view platform : {"bgp", "cluster"}) {
    const test::ScratchDir folder;
    folder.write(
        "run.json",
        fmt::format(R"({{"platform": "{}", "ranks": 65536, "steps": 10, "workload": {{"kind": "stencil"}}}})",
                    platform));
    const auto began = std::chrono::steady_clock::now();
    const auto study =
        test::json_of(folder, "wavescale sensitivity run.json --out out --parameters latency --points 8");
    fmt::print("| {} | {} | {} | {} | {:.0f} |\n", platform, study["steps"].dump(),
               1 + study["parameters"][0]["points"].size(), study["critical_path"]["messages"].dump(),
               std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
