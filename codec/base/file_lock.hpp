#pragma once

#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace wavescale {

/// A flock on a folder, or on a file that it creates. The kernel gives it up for a process that is killed.
class FileLock {
 public:
  FileLock(const std::filesystem::path& path, int operation)
      : descriptor_(open_to_lock(path)),
        held_(flock(descriptor_, operation) == 0),
        held_elsewhere_(!held_ && errno == EWOULDBLOCK) {}
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { close(descriptor_); }

  /// Never on a file system without locks, as some clusters have.
  bool held() const { return held_; }
  bool held_elsewhere() const { return held_elsewhere_; }

 private:
  /// NFS locks only files that are open for writing, which a folder cannot be.
  static int open_to_lock(const std::filesystem::path& path) {
    std::error_code missing;
    return open(path.c_str(), (is_directory(path, missing) ? O_RDONLY : O_RDWR | O_CREAT) | O_CLOEXEC, 0666);
  }

  int descriptor_;
  bool held_;
  bool held_elsewhere_;
};

}  // namespace wavescale
