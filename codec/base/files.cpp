#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>

namespace wavescale {
namespace {

std::string system_reason() {
  return std::generic_category().message(errno);
}

std::filesystem::path staging_path(const std::filesystem::path& destination) {
  const auto folder = std::filesystem::absolute(destination).parent_path();
  if (!std::filesystem::is_directory(folder)) {
    throw InputError("cannot write {}: the folder {} does not exist", destination.string(), folder.string());
  }
  if (std::filesystem::exists(destination) && !std::filesystem::is_regular_file(destination)) {
    throw InputError("cannot write {}: it is not a regular file", destination.string());
  }
  // A process id would not do: the shards of a sweep write from many hosts.
  return folder / fmt::format(".{}.{:08x}.partial", destination.filename().string(), std::random_device()());
}

}  // namespace

File::File(const std::filesystem::path& path, int flags)
    : path_(path), descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) {
    throw InputError("cannot open {}: {}", path.string(), system_reason());
  }
}

File File::for_reading(const std::filesystem::path& path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    throw InputError("cannot read {}: it is not a regular file", path.string());
  }
  return {path, O_RDONLY};
}

File File::for_writing(const std::filesystem::path& path) {
  return {path, O_WRONLY | O_CREAT};
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

std::uint64_t File::size() const {
  return static_cast<std::uint64_t>(lseek(descriptor_, 0, SEEK_END));
}

void File::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count <= 0) {
      throw InputError("cannot read {}: {}", path_.string(),
                       count == 0 ? "it is cut short" : system_reason());
    }
    offset += static_cast<std::uint64_t>(count);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

void File::write_at(std::uint64_t offset, ByteView bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) {
      throw Error("cannot write {}: {}", path_.string(), system_reason());
    }
    offset += static_cast<std::uint64_t>(count);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

StagedFile::StagedFile(std::filesystem::path destination)
    : destination_(std::move(destination)),
      staged_(staging_path(destination_)),
      file_(File::for_writing(staged_)) {}

StagedFile::~StagedFile() {
  std::error_code gone_after_commit;
  std::filesystem::remove(staged_, gone_after_commit);
}

void StagedFile::append(ByteView bytes) {
  file_.write_at(size_, bytes);
  size_ += bytes.size();
}

void StagedFile::commit() {
  std::filesystem::rename(staged_, destination_);
}

std::string read_text(const std::filesystem::path& path) {
  const File file = File::for_reading(path);
  std::string text(file.size(), '\0');
  file.read_at(0, std::as_writable_bytes(std::span(text)));
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) {
    text.erase(0, byte_order_mark.size());
  }
  return text;
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  StagedFile file(path);
  file.append(text);
  file.commit();
}

}  // namespace wavescale
