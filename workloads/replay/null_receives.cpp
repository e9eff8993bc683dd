#include <map>

#include <wavescale/base/error.hpp>
#include <wavescale/trace/reader.hpp>
#include <wavescale/workloads/replay/null_receives.hpp>

namespace wavescale::replay {
namespace {

struct Balance {
  /// Messages, less the receives that are sure to take one.
  std::int64_t spare = 0;
  std::int64_t doubtful = 0;

  void add_receive(bool may_be_null) { may_be_null ? ++doubtful : --spare; }
};

/// A receive of any tag can have what the others leave.
void settle_tags(int rank, std::map<int, Balance>& tags) {
  Balance& any = tags[any_tag];
  for (const auto& [tag, balance] : tags) {
    any.spare += tag == any_tag ? 0 : std::max<std::int64_t>(balance.spare - balance.doubtful, 0);
  }
  for (const auto& [tag, balance] : tags) {
    if (balance.spare > 0 && balance.spare < balance.doubtful) {
      throw InputError(
          "the trace cannot be replayed: SimGrid writes MPI_PROC_NULL as it does MPI_ANY_SOURCE, and rank "
          "{} has {} such receives "
          "for {} messages, so it has both or the trace is cut short; `wavescale record --trace` tells "
          "them apart",
          rank, balance.doubtful, balance.spare);
    }
  }
}

}  // namespace

NullReceives::NullReceives(const trace::Trace& trace) {
  std::vector<std::map<int, Balance>> by_tag(static_cast<std::size_t>(trace.ranks()));
  for (int rank = 0; rank < trace.ranks(); ++rank) {
    for (trace::Reader reader(trace, rank); reader.next();) {
      const trace::Event& event = reader.event();
      if (trace::sends(event.call) && event.send.peer >= 0) {
        ++by_tag[static_cast<std::size_t>(event.send.peer)][event.send.tag].spare;
      }
      if (trace::receives(event.call) && event.recv.peer != trace::no_peer) {
        Balance& balance = by_tag[static_cast<std::size_t>(rank)][event.recv.tag];
        balance.add_receive(is_doubtful(event));
        leaves_wildcards_ = leaves_wildcards_ || (event.wildcard_source && !is_doubtful(event));
      }
    }
  }
  for (int rank = 0; std::map<int, Balance> & tags : by_tag) {
    settle_tags(rank, tags);
    for (const auto& [tag, balance] : tags) {
      if (balance.doubtful > 0 && balance.spare <= 0) {
        ranks_and_tags_.emplace(rank, tag);
      }
      leaves_wildcards_ = leaves_wildcards_ || (balance.doubtful > 0 && balance.spare > 0);
    }
    ++rank;
  }
}

}  // namespace wavescale::replay
