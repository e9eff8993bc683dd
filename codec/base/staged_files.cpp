#include <random>
#include <system_error>
#include <utility>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/base/staged_files.hpp>

namespace wavescale {

StagedFiles::StagedFiles(std::filesystem::path folder)
    : folder_(std::move(folder)),
      hidden_(folder_ / fmt::format(".files.{:08x}.partial", std::random_device()())) {
  make_folder(folder_);
  make_folder(hidden_);
}

StagedFiles::~StagedFiles() {
  std::error_code nobody_to_tell;
  std::filesystem::remove_all(hidden_, nobody_to_tell);
}

std::filesystem::path StagedFiles::add(const std::string& name) {
  if (std::filesystem::is_directory(folder_ / name)) {
    throw InputError("cannot write {}: it is a folder", (folder_ / name).string());
  }
  return hidden_ / names_.emplace_back(name);
}

void StagedFiles::commit() try {
  if (!names_.empty()) {
    std::filesystem::remove(folder_ / names_.back());
  }
  for (const std::string& name : names_) {
    std::filesystem::rename(hidden_ / name, folder_ / name);
  }
} catch (const std::filesystem::filesystem_error& error) {
  throw Error("cannot write into {}: {}", folder_.string(), error.code().message());
}

}  // namespace wavescale
