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

/// An archive's header and its checked parts, from a file or from memory.
class PartStore {
 public:
  // Both throw InputError unless the header is sound and the size is the one that it gives.
  explicit PartStore(const std::filesystem::path& path);
  explicit PartStore(Bytes bytes);

  const std::string& name() const { return name_; }
  const Header& header() const { return header_; }
  std::uint64_t size() const { return offsets_.back(); }
  std::size_t parts() const { return offsets_.size() - 1; }

  /// Its content. Throws InputError if the checksum does not match.
  Bytes part(std::size_t number) const;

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
  void read_header(std::uint64_t size);
  Bytes read(std::uint64_t offset, std::uint64_t size) const;

  std::string name_;
  std::variant<File, Bytes> source_;
  Header header_;
  /// Where each part begins, and then the end of the archive.
  std::vector<std::uint64_t> offsets_;
};

}  // namespace wavescale
