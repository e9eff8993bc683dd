// Compresses one rank's calls as they come:
//
//     trace::Recorder recorder(rank, ranks, {.time_error = 0.01});
//     const RequestId request = recorder.record({.call = Call::recv, .mode = Mode::nonblocking,
//                                                .recv = {.peer = any_source, .tag = 7, .count = 100},
//                                                .wildcard_source = true, .compute_ns = 1200});
//     recorder.matched(request, status.MPI_SOURCE, status.MPI_TAG);
//     recorder.record({.call = Call::wait, .completed = {request}, .duration_ns = 800});
//     co_await trace::write_merged(comm, std::move(recorder), "trace.wst");
//
// Its memory follows the grammar, plus the coded times. Threads must take turns.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string_view>

#include <wavescale/trace/event.hpp>

namespace wavescale::trace {

class Labeller;
struct Trace;

/// For `Recorder::unrecorded`: a call that was under way while another thread made one.
inline constexpr std::string_view overlapping_calls = "the order of calls that overlapped in threads";

struct RecorderSettings {
  /// Each time is kept to within this fraction of itself; 0 keeps every nanosecond.
  double time_error = 0;
  /// In flops a second, if it is known.
  double core_speed = 0;
};

class Recorder {
 public:
  Recorder(int rank, int ranks, RecorderSettings settings = {});
  Recorder(Recorder&& other) noexcept;
  Recorder& operator=(Recorder&& other) noexcept;
  ~Recorder();

  /// `members` are world ranks in the communicator's order, this one among them. Every member has to add it
  /// when it is made, not when it is first used: those with the same members are told apart by their order.
  /// For an intercommunicator give both groups, sorted, and translate its peers.
  int add_communicator(std::span<const int> members);
  /// For members that may add or free their communicators in different orders, and so agree on the ordinal
  /// themselves.
  int add_communicator(std::span<const int> members, std::uint32_t ordinal);
  const std::set<std::uint32_t>& ordinals_in_use(std::span<const int> members);
  /// Its number may be given out again.
  void free_communicator(int communicator);

  /// After the call has returned. The result names the request that it started, if it started one. Polls in a
  /// row become one event. Throws Error for a peer, communicator or request that does not exist.
  RequestId record(const Event& event);

  // What became of a request, before the event that waits for it is recorded.
  /// Needed only for a wildcard, and harmless for any other request.
  void matched(RequestId request, int source, int tag);
  void cancelled(RequestId request);

  /// Counts a call, such as "MPI_Put", that no event describes. `info` and a replay name it. To keep its
  /// place and its time, record a `Call::unrecorded` too.
  void unrecorded(std::string_view name);

  /// For regions, call sites and steps. A trace has labels if this is asked for before its first event;
  /// later, it throws Error.
  Labeller& labeller();

  /// A trace of this rank alone, for a `Merger`.
  Trace finish() &&;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

/// Every rank of `comm` calls this with its recorder. The grammars merge up a binomial tree, and rank 0
/// writes the file, in one step, and returns its size. Only rank 0 throws if it cannot, and no rank is left
/// waiting. `conclude` may change the whole trace first.
Task<std::uint64_t> write_merged(Comm& comm, Recorder recorder, std::filesystem::path file,
                                 std::function<void(Trace&)> conclude = {});

}  // namespace wavescale::trace
