#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/staged_files.hpp>
#include <wavescale/intervals/summary.hpp>

namespace wavescale::intervals {
namespace {

std::string cell_of(const Json& value) {
  if (value.is_number_float()) {
    return fmt::format("{:.6g}", value.get<double>());
  }
  if (value.is_string()) {
    return value;
  }
  return value.is_null() ? "" : value.dump();
}

std::string summary_row(const Json& summary) {
  std::string header;
  std::string row;
  for (std::string key : {"count",
                          "zeros",
                          "mean",
                          "burstiness",
                          "memory",
                          "across_ranks/memory/median",
                          "dispersion",
                          "periodicity",
                          "period/events",
                          "period/line_share",
                          "power_law/alpha",
                          "power_law/standard_error",
                          "power_law/xmin",
                          "power_law/tail",
                          "power_law/decades",
                          "power_law/distance",
                          "power_law/p",
                          "power_law/lognormal/normalised",
                          "power_law/exponential/normalised",
                          "power_law/verdict"}) {
    const Json::json_pointer pointer(fmt::format("/{}", key));
    row += fmt::format(",{}", summary.contains(pointer) ? cell_of(summary[pointer]) : "");
    std::ranges::replace(key, '/', '.');
    header += fmt::format(",{}", key);
  }
  return fmt::format("{}\n{}\n", header.substr(1), row.substr(1));
}

void write_ranks(const Json& followed, const Collector& collector, const std::filesystem::path& path) {
  StagedFile file(path);
  std::string text =
      "rank,count,zeros,mean,burstiness,memory,dispersion,alpha,xmin,tail,periodicity,period\n";
  const int ranks = static_cast<int>(collector.ranks().size());
  for (int rank = 0; rank < ranks; ++rank) {
    if (collector.selection().rank.value_or(rank) != rank) {
      continue;
    }
    const auto index = collector.followed_index(rank);
    const Json figures =
        index ? followed[*index] : figures_of(collector.ranks()[static_cast<std::size_t>(rank)]);
    text += std::to_string(rank);
    for (const char* key : {"count", "zeros", "mean", "burstiness", "memory", "dispersion", "alpha", "xmin",
                            "tail", "periodicity", "period"}) {
      text += fmt::format(",{}", cell_of(figures.value(key, Json())));
    }
    text += '\n';
    if (text.size() > 1'000'000) {
      file.append(std::exchange(text, {}));
    }
  }
  file.append(text);
  file.commit();
}

}  // namespace

void write_summary(const Json& summary, const Collector& collector, const std::filesystem::path& folder) {
  StagedFiles files(folder);
  write_text(files.add("summary.csv"), summary_row(summary));
  if (summary.contains("by_rank")) {
    write_ranks(summary["by_rank"], collector, files.add("ranks.csv"));
  }
  write_text(files.add("intervals.json"), to_text(summary));
  files.commit();
}

}  // namespace wavescale::intervals
