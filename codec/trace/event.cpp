#include <algorithm>
#include <array>
#include <string_view>

#include <wavescale/trace/event.hpp>

namespace wavescale::trace {
namespace {

bool fits(std::int64_t count, const Side& side) {
  std::int64_t bytes = 0;
  return count >= 0 && count <= most_bytes && !__builtin_mul_overflow(count, side.type_bytes, &bytes) &&
         bytes <= most_bytes;
}

std::string_view fault_in_side(const Side& side, int members, bool may_be_wild) {
  const auto exists = [&](int peer) { return peer == no_peer || (peer >= 0 && peer < members); };
  const bool is_wild = may_be_wild && side.peer == any_source;
  if ((!exists(side.peer) && !is_wild) || !std::ranges::all_of(side.peers, exists)) {
    return "a peer is not in the communicator";
  }
  if (side.type_bytes < 0 || side.type_bytes > UINT32_MAX || !fits(side.count, side) ||
      !std::ranges::all_of(side.counts, [&](std::int64_t count) { return fits(count, side); })) {
    return "a size is negative or too large";
  }
  return {};
}

bool has_its_counts(const Event& event, int members) {
  const auto for_all = [&](const Side& side) { return std::ssize(side.counts) == members; };
  const auto for_all_or_none = [&](const Side& side) { return side.counts.empty() || for_all(side); };
  switch (event.call) {
    case Call::neighbor_exchange:
      return event.send.counts.size() == event.send.peers.size() &&
             event.recv.counts.size() == event.recv.peers.size();
    case Call::alltoallv:
      return for_all(event.send) && for_all(event.recv);
    case Call::allgatherv:
    case Call::reduce_scatter:
      return for_all(event.recv);
    default:
      return for_all_or_none(event.send) && for_all_or_none(event.recv);
  }
}

}  // namespace

std::string_view fault_in(const Event& event, int members) {
  if (event.root < 0 || event.root >= members) {
    return "its root is not in the communicator";
  }
  if (!has_its_counts(event, members)) {
    return "it does not have one count for each member";
  }
  if (event.wildcard_source && (!event.recv.counts.empty() || !event.recv.peers.empty())) {
    return "a collective has no wildcard";
  }
  const std::string_view fault = fault_in_side(event.send, members, false);
  return fault.empty() ? fault_in_side(event.recv, members, true) : fault;
}

std::string name_of(Call call, Mode mode) {
  constexpr auto names = std::to_array<std::string_view>({"init",
                                                          "finalize",
                                                          "send",
                                                          "ssend",
                                                          "bsend",
                                                          "rsend",
                                                          "recv",
                                                          "probe",
                                                          "sendrecv",
                                                          "wait",
                                                          "waitall",
                                                          "waitany",
                                                          "waitsome",
                                                          "test",
                                                          "testall",
                                                          "testany",
                                                          "testsome",
                                                          "request_free",
                                                          "poll",
                                                          "barrier",
                                                          "comm_create",
                                                          "bcast",
                                                          "reduce",
                                                          "allreduce",
                                                          "scan",
                                                          "exscan",
                                                          "gather",
                                                          "scatter",
                                                          "allgather",
                                                          "alltoall",
                                                          "reduce_scatter_block",
                                                          "gatherv",
                                                          "scatterv",
                                                          "allgatherv",
                                                          "reduce_scatter",
                                                          "alltoallv",
                                                          "neighbor_exchange",
                                                          "unrecorded",
                                                          "remark"});
  static_assert(names.size() == call_kinds);
  constexpr auto prefixes = std::to_array<std::string_view>({"", "i", "start_"});
  return fmt::format("{}{}", prefixes[static_cast<std::size_t>(mode)], names[static_cast<std::size_t>(call)]);
}

}  // namespace wavescale::trace
