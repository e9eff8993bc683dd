#include <nlohmann/json.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/report/report.hpp>

namespace wavescale {

void write_report(const std::filesystem::path& /*source*/, const std::filesystem::path& page) {
  write_text(page, "<!doctype html><title>wavescale</title>The report is not built yet.\n");
}

void check_charts(const Options& sweep_file, std::span<const std::string> /*columns*/) {
  sweep_file.raw("charts", Json::array());
}

}  // namespace wavescale
