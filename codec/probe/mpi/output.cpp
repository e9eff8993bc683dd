#include <cstdio>

#include <wavescale/base/files.hpp>
#include <wavescale/comm/collectives.hpp>
#include <wavescale/probe/mpi/output.hpp>

namespace wavescale::probe {
namespace {

/// An earlier recording in the folder stays until the first segment of this one is whole.
constexpr std::string_view first_segment = ".load.wsl.partial";

}  // namespace

void say(std::string_view message) {
  std::fputs(fmt::format("wavescale: {}\n", message).c_str(), stderr);
}

std::string failure_of(const std::function<void()>& job) {
  try {
    job();
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::string first_failure(Comm& comm, const std::string& own_failure) {
  ByteWriter own;
  own.put_string(own_failure);
  const auto first = [](const Bytes& left, const Bytes& right) { return left.size() > 1 ? left : right; };
  const Bytes found = allreduce_by_tree(comm, own.take(), first).result();
  return ByteReader(found).get_string();
}

void Output::prepare(const std::filesystem::path& folder) {
  refuse_folder_of_run(folder);
  make_folder(folder);
  File::for_writing(folder / first_segment);
  std::filesystem::remove(folder / first_segment);
}

Comm::Operation Output::CarefulComm::write(const std::filesystem::path& file, std::uint64_t offset,
                                           Outgoing content) {
  if (offset == 0) {
    lead_in.assign(content.data, content.data + content.size);
  } else if (failure.empty()) {
    failure = failure_of([&] { write_into(file, offset, {content.data, content.size}); });
  }
  return proceed();
}

bool Output::succeeded(const std::string& own_failure) {
  const std::string failure = first_failure(comm_, own_failure);
  failed_ = !failure.empty();
  if (failed_ && comm_.rank() == 0) {
    say(fmt::format("the recording stops here: {}", failure));
    std::error_code never_made;
    std::filesystem::remove(folder_ / first_segment, never_made);
  }
  return !failed_;
}

bool Output::append(Effort& effort, bool finished) {
  const auto file = folder_ / (has_archive_ ? "load.wsl" : first_segment);
  bool grew = false;
  const std::string refusal =
      failure_of([&] { grew = writer_.append(comm_, effort, finished, file).result(); });
  if (!succeeded(refusal.empty() ? comm_.failure : refusal) || !grew) {
    return false;
  }
  const auto commit = [&] {
    write_into(file, 0, comm_.lead_in);
    if (!has_archive_) {
      std::filesystem::remove(folder_ / "record.json");
      std::filesystem::remove(folder_ / "trace.wst");
      std::filesystem::rename(file, folder_ / "load.wsl");
    }
  };
  has_archive_ = succeeded(comm_.rank() == 0 ? failure_of(commit) : "");
  return has_archive_;
}

void Output::describe(const Summary& summary) {
  const auto write = [&] { write_text(folder_ / "record.json", summary.json()); };
  succeeded(comm_.rank() == 0 ? failure_of(write) : "");
}

}  // namespace wavescale::probe
