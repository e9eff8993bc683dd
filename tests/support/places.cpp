#include <cstdlib>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/support/places.hpp>

namespace wavescale::test {

std::filesystem::path source_dir() {
  return WAVESCALE_SOURCE_DIR;
}

std::filesystem::path build_dir() {
  return WAVESCALE_BUILD_DIR;
}

std::optional<std::filesystem::path> corpus_dir() {
  if (std::filesystem::is_directory(WAVESCALE_CORPUS)) {
    return WAVESCALE_CORPUS;
  }
  fmt::print("skipped: no corpus (set WAVESCALE_CORPUS to its folder)\n");
  return std::nullopt;
}

ScratchDir::ScratchDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "wavescale-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw Error("cannot create {}", pattern);
  }
  path_ = pattern;
}

ScratchDir::~ScratchDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchDir::write(std::string_view name, std::string_view content) const {
  write_text(path_ / name, content);
  return path_ / name;
}

}  // namespace wavescale::test
