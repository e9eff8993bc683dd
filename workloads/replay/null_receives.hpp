// SimGrid's text has the same word for MPI_ANY_SOURCE and for the MPI_PROC_NULL of a non-blocking receive.
// Counting the messages tells them apart.
#pragma once

#include <set>

#include <wavescale/trace/trace.hpp>

namespace wavescale::replay {

class NullReceives {
 public:
  NullReceives() = default;
  /// This expands the trace. Throws InputError where a rank has both kinds under one tag.
  explicit NullReceives(const trace::Trace& trace);

  bool has(int rank, const trace::Event& event) const {
    return is_doubtful(event) && ranks_and_tags_.contains({rank, event.recv.tag});
  }
  /// Whether any source is left that is a wildcard.
  bool leaves_wildcards() const { return leaves_wildcards_; }

 private:
  static bool is_doubtful(const trace::Event& event) {
    return event.wildcard_source && event.mode != trace::Mode::blocking;
  }

  std::set<std::pair<int, int>> ranks_and_tags_;
  bool leaves_wildcards_ = false;
};

}  // namespace wavescale::replay
