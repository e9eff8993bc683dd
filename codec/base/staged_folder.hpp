// A result of several files is written in a hidden folder, and moved out only when all are whole:
//
//     const StagedFolder staged(out);
//     write_text(staged / "summary.csv", table);
//     write_text(staged / "tuning.json", findings);
//     staged.publish("tuning.json");
//
// That file comes last, so where there is one, the files beside it belong to it. An older result is replaced
// in one step.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <wavescale/base/file_lock.hpp>

namespace wavescale {

class StagedFolder {
 public:
  /// Creates `out` if it is missing, and clears away what killed commands left there. Throws InputError.
  explicit StagedFolder(std::filesystem::path out);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  const std::filesystem::path& out() const { return out_; }
  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// `last` is empty if no file stands for the others. `stale` are the earlier result's files that this one
  /// may not replace, relative to `out`; folders among them go only if they are empty by then.
  void publish(std::string_view last, const std::vector<std::filesystem::path>& stale = {}) const;

  /// Where to write the file of this name. Throws InputError if it could not take that name.
  std::filesystem::path add(const std::string& name);
  /// Publishes, with the file that was added last as `last`.
  void commit(const std::vector<std::filesystem::path>& stale = {}) const { publish(last_added_, stale); }

 private:
  std::filesystem::path out_;
  std::filesystem::path path_;
  bool made_out_ = false;
  std::string last_added_;
  /// Tells other commands that this one lives.
  std::optional<FileLock> lock_;
};

std::string host_name();

/// Removes the hidden folders that killed commands on this host left in a folder, or a file's hidden drafts.
void remove_leftovers(const std::filesystem::path& out);

}  // namespace wavescale
