#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <wavescale/load/archive.hpp>
#include <wavescale/run/result.hpp>
#include <wavescale/trace/trace.hpp>
#include <wavescale/workloads/recorded_work.hpp>

namespace wavescale::diagnosis {

enum class Origin : std::uint8_t { archive, run, recording, trace };

/// An archive, and what the files beside it say.
struct Subject : RecordedFiles {
  Subject(Archive loads, Origin from, std::filesystem::path source)
      : archive(std::move(loads)), origin(from), folder(std::move(source)) {}

  /// A trace alone gets one that is made from its computing.
  Archive archive;
  Origin origin;
  std::filesystem::path folder;
  std::optional<run::Result> run;
  std::shared_ptr<const trace::Trace> trace;
  /// How long the program ran, on the clock of its loads; NaN if that is not known.
  double run_s = NAN;
  std::vector<std::string> notes;

  /// An archive stores no unit, so it is known only from who wrote it.
  Unit unit_of(std::string_view region = "") const;
  /// Of a run's config, as `text_at` gives it.
  std::string setting(const std::string& pointer) const { return run ? text_at(*run->config, pointer) : ""; }
  /// Whether its loads have a real machine's noise.
  bool is_measured() const;
  bool has_cpu_time() const { return recording && recording->clock == "cpu"; }
};

// These throw InputError.
Subject subject_of(const std::filesystem::path& folder, const run::Result& result);
/// A run's or a recording's folder, an archive, or a trace of any kind.
Subject read_subject(const std::filesystem::path& source, unsigned threads = 0);

}  // namespace wavescale::diagnosis
