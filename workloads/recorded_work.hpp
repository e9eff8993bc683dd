// A recording's regions of work, with those joined that are one piece of work: ranks that reach it by
// different MPI calls, as at a wall of the domain, give it different regions.
#pragma once

#include <filesystem>

#include <wavescale/load/archive.hpp>
#include <wavescale/probe/recording.hpp>
#include <wavescale/probe/samples.hpp>

namespace wavescale {

/// What the probe wrote beside an archive. A job that was killed leaves neither, and release 0.1 no samples.
struct RecordedFiles {
  std::optional<probe::Recording> recording;
  std::optional<probe::Samples> samples;

  /// Throws InputError.
  static RecordedFiles in(const std::filesystem::path& folder);
};

/// Regions of an archive. The largest comes first, and lends its name.
using WorkGroup = std::vector<std::size_t>;

/// Each region of work is in one, and the groups are in the order of the archive.
std::vector<WorkGroup> group_work(const Archive& archive, const RecordedFiles& files, unsigned threads = 1);

}  // namespace wavescale
