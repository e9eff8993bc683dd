// One call of one rank: what a recorder is given, and what a reader gives back.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <wavescale/comm/comm.hpp>

namespace wavescale::trace {

/// A file stores these numbers, so new calls go last.
enum class Call : std::uint8_t {
  init,
  finalize,

  // These fill in `send`.
  send,
  ssend,
  bsend,
  rsend,
  // These fill in `recv`. A probe is one that found its message.
  recv,
  probe,
  // Both.
  sendrecv,

  // These fill in `completed`. A test is one that completed something.
  wait,
  waitall,
  waitany,
  waitsome,
  test,
  testall,
  testany,
  testsome,
  /// Its `completed` request goes on, and is never waited for.
  request_free,
  /// Tests and probes in a row that found nothing.
  poll,

  barrier,
  /// A split, a dup or the like, as a collective on the parent.
  comm_create,
  // Whichever way it travels, `send.count` is one member's block, or the whole vector of a reduction or scan.
  bcast,
  reduce,
  allreduce,
  scan,
  exscan,
  gather,
  scatter,
  allgather,
  alltoall,
  reduce_scatter_block,
  /// `send.count`, and at the root `recv.counts`.
  gatherv,
  /// `recv.count`, and at the root `send.counts`.
  scatterv,
  // `recv.counts`.
  allgatherv,
  reduce_scatter,
  /// `send.counts` and `recv.counts`. MPI_Alltoallw gives them in bytes.
  alltoallv,
  /// Any neighbourhood collective: `peers`, and as many `counts`, on each side.
  neighbor_exchange,

  /// Stands where a call communicated in a way that no event describes.
  unrecorded,
  /// A line of a text trace that only takes time, or does nothing.
  remark,
};

inline constexpr int call_kinds = static_cast<int>(Call::remark) + 1;

constexpr bool sends(Call call) {
  return (call >= Call::send && call <= Call::rsend) || call == Call::sendrecv;
}
constexpr bool receives(Call call) {
  return call == Call::recv || call == Call::sendrecv;
}
constexpr bool completes(Call call) {
  return call >= Call::wait && call <= Call::request_free;
}
constexpr bool is_collective(Call call) {
  return call >= Call::barrier && call <= Call::neighbor_exchange;
}
constexpr bool has_root(Call call) {
  return call == Call::bcast || call == Call::reduce || call == Call::gather || call == Call::scatter ||
         call == Call::gatherv || call == Call::scatterv;
}

enum class Mode : std::uint8_t {
  blocking,
  /// It starts a request.
  nonblocking,
  /// It starts a request too: MPI_Start, with the arguments of the call that set the request up.
  persistent,
};

/// MPI_PROC_NULL.
inline constexpr int no_peer = -2;
/// The communicator of all ranks.
inline constexpr int world = 0;

inline constexpr int most_ranks = 1 << 24;
/// Of a count times its datatype's size.
inline constexpr std::int64_t most_bytes = std::int64_t{1} << 48;

/// A rank's requests are numbered from 0 in the order in which they start.
using RequestId = std::uint64_t;

/// What a call sends, or what it has room to receive. Ranks are those of the call's communicator.
struct Side {
  int peer = no_peer;
  int tag = 0;
  /// In elements, as are `counts`.
  std::int64_t count = 0;
  /// The datatype's size; 0 where a text trace does not give it.
  std::int64_t type_bytes = 1;
  /// One for each member, or for each of `peers`.
  std::vector<std::int64_t> counts;
  std::vector<int> peers;

  std::uint64_t bytes() const { return static_cast<std::uint64_t>(count * type_bytes); }
  bool operator==(const Side&) const = default;
};

/// Fields that the call does not use keep their defaults.
struct Event {
  Call call = Call::init;
  Mode mode = Mode::blocking;
  /// Numbered by the rank: `world`, or what `Recorder::add_communicator` returned.
  int communicator = world;
  int root = 0;
  Side send;
  /// For a wildcard, `peer` and `tag` are those that it matched, or `any_source` and `any_tag` if unknown.
  Side recv;
  bool wildcard_source = false;
  bool wildcard_tag = false;
  /// The request that it starts was cancelled, and moved no message.
  bool cancelled = false;
  /// Without null and inactive requests.
  std::vector<RequestId> completed;
  /// How many more it completed, where a text trace does not say which. A later event names them.
  int unnamed = 0;

  /// Outside MPI since the rank's previous event.
  std::uint64_t compute_ns = 0;
  /// Inside this call.
  std::uint64_t duration_ns = 0;

  bool operator==(const Event&) const = default;
};

/// Why a communicator of this size cannot have made the call, or nothing.
std::string_view fault_in(const Event& event, int members);

/// Such as "send", "iallreduce" or "start_recv".
std::string name_of(Call call, Mode mode = Mode::blocking);

}  // namespace wavescale::trace
