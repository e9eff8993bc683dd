#include <array>
#include <string_view>

#include <wavescale/trace/event.hpp>

namespace wavescale::trace {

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
