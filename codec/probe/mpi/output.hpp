// The recording's folder. No failure to write reaches the program or leaves a rank waiting: rank 0 warns
// once, and what was flushed before stays readable.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <wavescale/comm/mpi_comm.hpp>
#include <wavescale/probe/summary.hpp>

namespace wavescale::probe {

/// On standard error.
void say(std::string_view message);

/// What the job throws, or nothing.
std::string failure_of(const std::function<void()>& job);

/// All ranks call it. Each gets the failure of the lowest rank that has one.
std::string first_failure(Comm& comm, const std::string& own_failure);

class Output {
 public:
  Output(MPI_Comm communicator, const ProbeOptions& options)
      : comm_(communicator), folder_(options.out), writer_(options) {}

  /// Creates the folder. Throws if files cannot be written there.
  static void prepare(const std::filesystem::path& folder);

  Comm& comm() { return comm_; }
  const ArchiveWriter& writer() const { return writer_; }
  /// All ranks know it at the same time.
  bool failed() const { return failed_; }

  // All ranks call these together.
  /// Returns whether load.wsl grew.
  bool append(Effort& effort, bool finished);
  /// Rank 0's summary counts.
  void describe(const Summary& summary);

 private:
  /// Notes a failed write and goes on. It holds back the write at the file's start, which is the one that
  /// makes a segment part of the archive.
  class CarefulComm final : public MpiComm {
   public:
    using MpiComm::MpiComm;
    Operation write(const std::filesystem::path& file, std::uint64_t offset, Outgoing content) override;

    std::string failure;
    Bytes lead_in;
  };

  /// Warns if any rank failed, and returns whether none did.
  bool succeeded(const std::string& own_failure);

  CarefulComm comm_;
  std::filesystem::path folder_;
  ArchiveWriter writer_;
  bool has_archive_ = false;
  bool failed_ = false;
};

}  // namespace wavescale::probe
