// Several regions of an archive in one file, streamed. Each replaces its file in one step.
#pragma once

#include <wavescale/load/archive.hpp>

namespace wavescale::cli {

struct RegionExport {
  const Archive* archive = nullptr;
  std::vector<std::size_t> regions;
  Selection selection;
  unsigned threads = 0;

  /// An array for each region, under its name.
  void write_npz(const std::filesystem::path& file) const;
  /// A row for each cell: its region, rank, step and value.
  void write_long_csv(const std::filesystem::path& file) const;
};

}  // namespace wavescale::cli
