#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/load/format.hpp>

namespace wavescale {

/// An archive's bytes, in a file or in memory.
class ArchiveSource {
 public:
  explicit ArchiveSource(const std::filesystem::path& path)
      : name_(path.string()), bytes_(File::for_reading(path)) {}
  explicit ArchiveSource(Bytes bytes) : name_("archive"), bytes_(std::move(bytes)) {}

  const std::string& name() const { return name_; }
  std::uint64_t size() const;
  Bytes read(std::uint64_t offset, std::uint64_t size) const;

  /// Runs the action, and puts the archive's name before the message of an InputError.
  template <typename Action>
  auto blaming_archive(const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      throw InputError("{}: {}", name_, error.what());
    }
  }

 private:
  std::string name_;
  std::variant<File, Bytes> bytes_;
};

/// A header and the checked parts that follow it.
class PartStore {
 public:
  /// Throws InputError unless the header at `begin` is sound and its parts end within `limit`.
  PartStore(const ArchiveSource& source, std::uint64_t begin, std::uint64_t limit);

  const ArchiveSource& source() const { return *source_; }
  const Header& header() const { return header_; }
  std::uint64_t end() const { return offsets_.back(); }
  std::size_t parts() const { return offsets_.size() - 1; }

  /// Its content. Throws InputError if the checksum does not match.
  Bytes part(std::size_t number) const;

 private:
  const ArchiveSource* source_;
  Header header_;
  /// Where each part begins, and then the end of the last.
  std::vector<std::uint64_t> offsets_;
};

}  // namespace wavescale
