#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <vector>

#include <fmt/format.h>

#include <wavescale/base/error.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/load/matrix_file.hpp>

#include "bench.hpp"

namespace wavescale::bench {
namespace {

struct PeerRow {
  std::string file;
  std::string peer;
  std::string mode;
  std::string target;
  double bytes = 0;
};

std::vector<PeerRow> read_peers(const std::filesystem::path& path) {
  std::vector<PeerRow> rows;
  std::ifstream in(path);
  for (std::string line; std::getline(in, line);) {
    std::ranges::replace(line, ',', ' ');
    if (PeerRow row;
        std::istringstream(line) >> row.file >> row.peer >> row.mode >> row.target >> row.bytes) {
      rows.push_back(row);
    }
  }
  return rows;
}

/// A lossless row meets every bound.
double best_peer(const std::vector<PeerRow>& rows, std::string_view file, Bound bound) {
  const std::string_view mode = bound.kind == Bound::Kind::nrmse ? "nrmse" : "maxerr";
  double best = std::numeric_limits<double>::infinity();
  for (const PeerRow& row : rows) {
    const bool meets =
        row.mode == "lossless" || (row.mode == mode && row.target == fmt::to_string(bound.value));
    best = row.file == file && meets ? std::min(best, row.bytes) : best;
  }
  if (std::isinf(best)) {
    throw Error("peers.csv has no row for {}", file);
  }
  return best;
}

double checked_size(const Matrix& matrix, Bound bound, Preset preset) {
  const Archive archive(compress(matrix, {.bound = bound, .preset = preset}));
  const Errors errors = errors_of(matrix, archive.read(0));
  if ((bound.kind == Bound::Kind::nrmse ? errors.nrmse : errors.max) > bound.value) {
    throw Error("a matrix came back outside its bound");
  }
  return static_cast<double>(archive.size_bytes());
}

struct Case {
  std::string_view data;
  std::span<const std::string_view> files;
  Bound bound;
  std::optional<double> target;
};

}  // namespace

void report_sizes(const std::filesystem::path& folder) {
  using enum Bound::Kind;
  const std::vector<Case> cases{
      {"timings", timing_files, {nrmse, 1e-3}, 0.70}, {"timings", timing_files, {max_error, 1e-3}, 0.82},
      {"counts", count_files, {lossless, 0}, 0.85},   {"timings", timing_files, {nrmse, 1e-2}},
      {"timings", timing_files, {max_error, 1e-2}},   {"timings", timing_files, {lossless, 0}},
      {"counts", count_files, {nrmse, 1e-3}},         {"counts", count_files, {max_error, 1e-3}},
      {"counts", count_files, {nrmse, 1e-2}},         {"counts", count_files, {max_error, 1e-2}}};
  const std::vector<PeerRow> peers = read_peers(folder / "peers.csv");

  fmt::print("Bytes over the best peer's: geometric means by preset, then each file with the default\n");
  fmt::print("{:26} {:>5} {:>7} {:>5}  {:12} files\n", "", "fast", "default", "best", "target");
  double worst = 0;
  for (const Case& one : cases) {
    std::array<double, 3> means{1, 1, 1};
    std::vector<double> by_file;
    for (const std::string_view file : one.files) {
      const Matrix matrix = read_matrix(folder / file);
      for (const Preset preset : {Preset::fast, Preset::standard, Preset::best}) {
        const double ratio = checked_size(matrix, one.bound, preset) / best_peer(peers, file, one.bound);
        means[static_cast<std::size_t>(preset)] *= std::pow(ratio, 1 / static_cast<double>(one.files.size()));
        if (preset == Preset::standard) {
          by_file.push_back(ratio);
          worst = std::max(worst, ratio);
        }
      }
    }
    fmt::print("{:8} {:9} {:7} {:5.3f} {:7.3f} {:5.3f}  {:12} {:.2f}\n", one.data, name_of(one.bound.kind),
               one.bound.value > 0 ? fmt::to_string(one.bound.value) : "", means[0], means[1], means[2],
               one.target ? fmt::format("{:.2f} {}", *one.target, verdict(means[1] <= *one.target)) : "",
               fmt::join(by_file, " "));
  }
  fmt::print("Worst file: {:.2f}, target 1.10 {}\n\n", worst, verdict(worst <= 1.1));
}

}  // namespace wavescale::bench
