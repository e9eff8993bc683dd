#pragma once

#include <wavescale/comm/algorithms.hpp>

namespace wavescale {

/// A Comm that also derives from this is handed each default all-to-all and allgather, in place of its
/// messages.
class WholeCollectives {
 public:
  virtual Task<> run_whole(CollectiveKind kind, Group group, std::uint64_t bytes) = 0;

 protected:
  WholeCollectives() = default;
  ~WholeCollectives() = default;
};

}  // namespace wavescale
