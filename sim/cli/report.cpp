#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/cli/archive_common.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/report/report.hpp>

namespace wavescale::cli {
namespace {

struct ReportArguments : ArchiveOptions {
  std::string source;
  std::string out;
  std::optional<std::string> figures;
  std::vector<std::string> regions;
};

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json chart_json(const report::Chart& chart) {
  Json fits = Json::array();
  for (const report::Series& series : chart.series) {
    if (const auto& law = series.fit) {
      fits.push_back({{"series", series.name},
                      {"exponent", law->exponent},
                      {"standard_error", or_null(law->standard_error)},
                      {"factor", law->factor},
                      {"points", law->points},
                      {"from", law->x.low},
                      {"to", law->x.high}});
    }
  }
  return {{"name", chart.name}, {"title", chart.title}, {"fits", fits}};
}

Json report_json(const Report& made, const std::string& page, const std::vector<std::string>& figures) {
  Json json{{"kind", made.kind},
            {"page", page},
            {"page_bytes", std::filesystem::file_size(page)},
            {"title", made.page.title},
            {"headline", made.page.headline},
            {"finding", made.page.finding}};
  if (const auto& culprit = made.culprit) {
    json["culprit"] = {{"region", culprit->region},
                       {"time_lost", culprit->time_lost},
                       {"busiest_rank", culprit->busiest_rank},
                       {"from_step", or_null(culprit->from_step)}};
  }
  json["charts"] = Json::array();
  for (const report::Chart* chart : report::named_charts(made.page)) {
    json["charts"].push_back(chart_json(*chart));
  }
  json["figures"] = figures;
  return json;
}

Exit report_on(const ReportArguments& arguments) {
  // This also keeps a slip from replacing the archive or a result with the page.
  const std::string extension = lower_case(std::filesystem::path(arguments.out).extension().string());
  if (extension != ".html" && extension != ".htm") {
    throw InputError(R"(--out: "{}" must be a file whose name ends in .html)", arguments.out);
  }
  refuse_overwriting(arguments.source, arguments.out);
  const Report made = make_report(arguments.source, {arguments.regions, arguments.thread_count()});
  report::write_page(made.page, arguments.out);
  std::vector<std::string> figures;
  if (arguments.figures) {
    std::ranges::copy(report::write_figures(made.page, *arguments.figures), std::back_inserter(figures));
  }
  if (arguments.json) {
    print_json(report_json(made, arguments.out, figures));
    return Exit::done;
  }
  fmt::print(
      "{}\n\n{}\n\nWrote {}{}\n", made.page.headline, fmt::join(made.page.finding, "\n"), arguments.out,
      arguments.figures
          ? fmt::format(", and {} in {}", report::counted(figures.size(), "figure"), *arguments.figures)
          : "");
  return Exit::done;
}

}  // namespace

Command report_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  return {.name = "report",
          .summary = "Turn a run, a recording, a sweep or an archive into one HTML page",
          .example = "wavescale report out/amr --out amr.html",
          .options = {{"SOURCE", &arguments->source,
                       "The folder of a run, a recording or a sweep, or a .wsl file"},
                      {"--out", &arguments->out, "The page: .html", true},
                      {"--figures", &arguments->figures,
                       "Also write a sweep's charts, or a run's costs, as SVG in this folder"},
                      {"--region", &arguments->regions,
                       "Draw this region, beside the one that loses most; may be repeated"},
                      arguments->threads_option(),
                      arguments->json_option()},
          .run = [arguments] { return report_on(*arguments); }};
}

}  // namespace wavescale::cli
