// A recording's folder, which only rank 0 touches: the nodes need not share it, and NFS would corrupt a page
// that two of them write.
#pragma once

#include <filesystem>
#include <optional>

#include <wavescale/base/bytes.hpp>
#include <wavescale/base/file_lock.hpp>

namespace wavescale::probe {

/// On standard error.
void say(std::string_view message);

class OutputFolder {
 public:
  /// Creates it. If a running recording has it, this one takes NAME-2 or the next, and says so. Throws if
  /// files cannot be written there.
  explicit OutputFolder(const std::filesystem::path& wanted);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  const std::filesystem::path& path() const { return path_; }

  // These throw Error.
  /// Into the archive.
  void write(std::uint64_t offset, ByteView bytes);
  /// The write at the archive's start, which makes a segment part of it. An earlier recording stays until
  /// then.
  void commit(ByteView lead_in);

 private:
  std::filesystem::path archive() const { return draft_.empty() ? path_ / "load.wsl" : draft_; }

  std::filesystem::path path_;
  std::optional<FileLock> lock_;
  /// Empty once it has been committed.
  std::filesystem::path draft_;
  std::uint64_t size_ = 0;
};

}  // namespace wavescale::probe
