#include <algorithm>
#include <cstdio>
#include <random>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/base/staged_folder.hpp>
#include <wavescale/probe/options.hpp>
#include <wavescale/probe/output_folder.hpp>

namespace wavescale::probe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view lock_name = ".recording";

}  // namespace

void say(std::string_view message) {
  std::fputs(fmt::format("wavescale: {}\n", message).c_str(), stderr);
}

OutputFolder::OutputFolder(const fs::path& wanted) {
  const fs::path first = (fs::absolute(wanted) / "").lexically_normal().parent_path();
  for (int number = 1; !lock_ || lock_->held_elsewhere(); ++number) {
    path_ = number == 1 ? first : fs::path(fmt::format("{}-{}", first.string(), number));
    refuse_folder_of_run(path_);
    make_folder(path_);
    lock_.emplace(path_ / lock_name, LOCK_EX | LOCK_NB);
  }
  if (path_ != first) {
    say(fmt::format("another recording is using {}, so this one goes to {}", first.string(), path_.string()));
  }
  if (lock_->held()) {
    remove_leftovers(path_ / "load.wsl");
  }
  draft_ = path_ / fmt::format(".load.wsl.{:08x}.partial", std::random_device()());
  File::for_writing(draft_);
  fs::remove(draft_);
}

OutputFolder::~OutputFolder() {
  std::error_code never_made;
  fs::remove(draft_, never_made);
  fs::remove(path_ / lock_name, never_made);
}

void OutputFolder::write(std::uint64_t offset, ByteView bytes) {
  // A file system may have no locks.
  if (std::error_code gone; size_ > 0 && fs::file_size(archive(), gone) != size_) {
    throw Error("something else has replaced or removed {}", archive().string());
  }
  write_into(archive(), offset, bytes);
  size_ = std::max(size_, offset + bytes.size());
}

void OutputFolder::commit(ByteView lead_in) {
  write(0, lead_in);
  if (!draft_.empty()) {
    fs::remove(path_ / "record.json");
    fs::remove(path_ / "trace.wst");
    fs::remove(path_ / "samples.json");
    fs::remove(path_ / "report.html");
    fs::rename(draft_, path_ / "load.wsl");
    draft_.clear();
  }
}

}  // namespace wavescale::probe
