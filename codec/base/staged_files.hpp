// Files that mean something only together:
//
//     StagedFiles files(folder);
//     write_text(files.add("rank-0.txt"), lines);
//     write_text(files.add("index.txt"), "rank-0.txt\n");
//     files.commit();
//
// They are written in a hidden folder, so a failure leaves an earlier set as it was. The file that is added
// last vouches for the others: its old version goes before any of them moves in, and it comes after them all.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wavescale {

class StagedFiles {
 public:
  /// Makes the folder if it is missing. Throws InputError.
  explicit StagedFiles(std::filesystem::path folder);
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles();

  /// Where to write the file of this name. Throws InputError if it could not take that name.
  std::filesystem::path add(const std::string& name);
  /// Throws Error.
  void commit();

 private:
  std::filesystem::path folder_;
  std::filesystem::path hidden_;
  std::vector<std::string> names_;
};

}  // namespace wavescale
