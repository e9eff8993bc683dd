// What a run's folder holds beside the archive that its ranks wrote.
#pragma once

#include <filesystem>

#include <wavescale/study/result.hpp>
#include <wavescale/study/result_files.hpp>
#include <wavescale/study/staged_folder.hpp>

namespace wavescale {

/// Decodes the archive in the folder, compares it with the exact loads, and writes and returns the result.
/// Throws Error if it is not within its bound.
Json conclude_run(const std::filesystem::path& folder, const LoadLog& exact, const RunTimes& times,
                  std::uint64_t messages, const Provenance& provenance, Progress& progress);

/// Replaces all files of an earlier run, also those that this one does not have.
void publish_run(const StagedFolder& staged);

}  // namespace wavescale
