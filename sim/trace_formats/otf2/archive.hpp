// The MPI calls in an OTF2 archive. Only this file's source knows libotf2.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include <wavescale/trace/event.hpp>

namespace wavescale::trace_formats::otf2 {

/// What OTF2 notes inside a call. A request's message or collective is noted where it completes, but for a
/// send's.
struct Record {
  enum class Kind : std::uint8_t { send, recv, collective, started, completed, cancelled };

  Kind kind = Kind::send;
  bool has_request = false;
  std::uint64_t request = 0;
  std::uint32_t communicator = 0;
  /// Or the root.
  std::uint32_t peer = 0;
  std::uint32_t tag = 0;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  /// `remark` for one that moves nothing, such as freeing a communicator.
  trace::Call collective = trace::Call::remark;
  bool was_cancelled = false;
};

struct MpiCall {
  /// Empty for records outside any MPI region.
  std::string_view name;
  /// From the start of the trace.
  std::uint64_t began_ns = 0;
  std::uint64_t ended_ns = 0;
  std::vector<Record> records;
  /// It is the start of a call that overlapped one of another thread.
  bool overlaps = false;
  /// The function that made it.
  std::string_view caller;
  /// Since the call before, the time in each function that was innermost.
  std::vector<std::pair<std::string_view, std::uint64_t>> work_ns;
};

struct CommunicatorDefinition {
  /// World ranks; empty for MPI_COMM_SELF.
  std::vector<int> members;
  /// Records name its members by their world ranks.
  bool world_numbering = false;
};

/// Throws InputError.
class Archive {
 public:
  explicit Archive(const std::filesystem::path& anchor);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  int ranks() const;
  /// Intercommunicators are left out.
  const std::map<std::uint32_t, CommunicatorDefinition>& communicators() const;
  /// Those of all the rank's threads, as one sequence. They can be read again.
  void for_each_call(int rank, const std::function<void(const MpiCall&)>& visit);

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace wavescale::trace_formats::otf2
