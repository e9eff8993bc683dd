// The page for a run, a recording, a study or a bare archive:
//
//     write_page(make_report("out/amr").page, "out/amr/report.html");
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <wavescale/platform/platform.hpp>
#include <wavescale/report/page.hpp>

namespace wavescale::report {

struct ReportOptions {
  /// The regions that get a heat map; by default those that lose most.
  std::vector<std::string> regions;
  /// 0 means one for each core.
  unsigned threads = 0;
  /// On which a trace is replayed; by default an ideal network.
  std::optional<platform::Platform> platform;
};

/// The figures in a finding about load.
struct Culprit {
  std::string region;
  double time_lost = 0;
  std::size_t busiest_rank = 0;
  /// None for a region that is even, or has negative loads.
  std::optional<std::size_t> from_step;
};

struct Report {
  /// "run", "recording", "trace", "archive", or the kind of study.
  std::string kind;
  Page page;
  std::optional<Culprit> culprit;
};

/// `source` is a .wsl file, or a folder with load.wsl or a study's result. The report depends neither on the
/// source's path nor on a result's `host`. Throws InputError.
Report make_report(const std::filesystem::path& source, const ReportOptions& options = {});

}  // namespace wavescale::report
