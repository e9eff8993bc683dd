// A run writes into a hidden folder inside its output folder, and moves its files out only when all are
// whole. result.json goes last and an older one goes first, so where there is one, the files beside it belong
// to it.
#pragma once

#include <filesystem>

#include <sys/types.h>

#include <wavescale/study/result.hpp>

namespace wavescale {

inline constexpr const char* result_name = "result.json";
inline constexpr const char* report_name = "report.html";

class RunFolder {
 public:
  /// Creates the hidden folder of the process `owner`. Throws InputError.
  RunFolder(std::filesystem::path out, pid_t owner);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  static std::filesystem::path staging_of(const std::filesystem::path& out, pid_t owner);
  const std::filesystem::path& staging() const { return staging_; }

  /// Decodes the archive that the ranks wrote, compares it with the exact loads, and publishes it with its
  /// result. Throws Error, and publishes nothing, if it is not within its bound.
  Json conclude(const LoadLog& exact, const RunTimes& times, std::uint64_t messages,
                const Provenance& provenance, Progress& progress) const;

 private:
  void publish() const;

  std::filesystem::path out_;
  std::filesystem::path staging_;
};

}  // namespace wavescale
