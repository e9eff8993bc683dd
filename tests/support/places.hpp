#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace wavescale::test {

std::filesystem::path source_dir();
std::filesystem::path build_dir();

/// The folder of measured data that the build was given. Without one it says so, and CTest counts a skip.
std::optional<std::filesystem::path> corpus_dir();

/// An empty folder that goes when this does.
class ScratchDir {
 public:
  ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;
  ~ScratchDir();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  /// Writes a file there and returns its path.
  std::filesystem::path write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace wavescale::test
