#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/cli/printing.hpp>
#include <wavescale/report/page.hpp>
#include <wavescale/study/wording.hpp>

namespace wavescale::cli {
namespace {

std::string as_count(const Json& count) {
  return format_count(count.get<std::uint64_t>());
}

std::string as_share(double overhead) {
  return overhead < 2 ? fmt::format("{:.3g}% of the application", 100 * overhead)
                      : fmt::format("{:.1f} times the application", overhead);
}

void print_heading(const Json& result) {
  fmt::print("{} on {} ranks for {} steps", result["config"]["workload"]["kind"].get<std::string>(),
             as_count(result["ranks"]), as_count(result["steps"]));
  if (result.contains("machine")) {
    fmt::print(", {} ({})", result["machine"]["name"].get<std::string>(),
               result["machine"]["shape"].get<std::string>());
  }
  fmt::print("\nengine {}", result["engine"].get<std::string>());
  if (result.contains("network")) {
    const Json& network = result["network"];
    fmt::print(", {}", network["contention"] == true
                           ? fmt::format("contention on, {} routing", network["routing"].get<std::string>())
                           : "contention off");
  }
  fmt::print(": {} messages in {}, {}\n\n", as_count(result["messages"]), as_time(result["host"]["wall_s"]),
             as_size(result["host"]["peak_rss_bytes"]));
}

void print_costs(const Json& result) {
  const Json& times = result["simulated"];
  const Json& data = result["data"];
  const std::string share = times["overhead"].is_null() ? "" : as_share(times["overhead"].get<double>());
  fmt::print("  application  {}\n", as_time(times["app_s"]));
  fmt::print("  compression  {:<11} {}\n", as_time(times["compress_s"]), share);
  fmt::print("  raw dump     {:<11} with a file for each rank; {} to one shared file\n",
             as_time(times["raw_dump_s"]), as_time(times["raw_shared_s"]));
  fmt::print("  archive      {:<11} {:.1f} times less than {}\n", as_size(data["compressed_bytes"]),
             data["ratio"].get<double>(), as_size(data["raw_bytes"]));
  fmt::print("  error        NRMSE {:.3g}, largest {:.3g} of the range\n\n",
             result["error"]["nrmse"].get<double>(), result["error"]["max"].get<double>());
}

void print_regions(const Json& regions) {
  std::size_t width = std::string_view("region").size();
  for (const Json& region : regions) {
    width = std::max(width, region["name"].get<std::string>().size());
  }
  fmt::print("  {:{}}  load balance  step by step      NRMSE        size\n", "region", width);
  for (const Json& region : regions) {
    fmt::print("  {:{}}  {:12.3f}  {:12.3f}  {:9.3g}  {:>10}\n", region["name"].get<std::string>(), width,
               region["load_balance"].get<double>(), region["step_load_balance"].get<double>(),
               region["nrmse"].get<double>(), as_size(region["compressed_bytes"]));
  }
}

}  // namespace

void print_json(const Json& json) {
  fmt::print("{}", to_text(json));
}

void print_notes(const std::vector<std::string>& notes, std::string_view kind) {
  std::fflush(stdout);
  for (const std::string& note : notes) {
    fmt::print(stderr, "{}: {}\n", kind, note);
  }
}

void print_finding(const report::Page& page) {
  fmt::print("{}\n\n{}\n\n", page.headline, fmt::join(page.finding, "\n"));
}

void print_efficiency(const Json& efficiency) {
  if (efficiency["parallel"].is_null()) {
    fmt::print("nothing computes, so there are no efficiencies\n");
    return;
  }
  const auto of = [&](const char* key) { return efficiency[key].get<double>(); };
  fmt::print("parallel efficiency {:.3f} = load balance {:.3f} x serialisation {:.3f} x transfer {:.3f}\n",
             of("parallel"), of("load_balance"), of("serialisation"), of("transfer"));
}

void print_run(const Json& result) {
  print_heading(result);
  print_costs(result);
  print_regions(result["regions"]);
  if (result.contains("efficiency")) {
    fmt::print("\n");
    print_efficiency(result["efficiency"]);
  }
}

}  // namespace wavescale::cli
