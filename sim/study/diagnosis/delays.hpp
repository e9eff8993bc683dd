// Traces a wait back to the delay that caused it, after Böhme et al. Since the two ranks' paths parted, the
// late one's has spent longer in some regions. Those share the wait, and within each the ranks that took
// longer than is usual there. A rank that was late only because it waited has no part in its own path, and so
// gets no blame.
#pragma once

#include <unordered_map>
#include <vector>

#include <wavescale/study/diagnosis/paths.hpp>

namespace wavescale::diagnosis {

class Delays {
 public:
  struct Cost {
    double seconds = 0;
    double indirect_s = 0;
  };

  explicit Delays(std::size_t regions) : regions_(regions) {}

  /// A piece of computing, for what is usual at its place.
  void observe(std::uint32_t place, double seconds);
  void trace_back(const Path& waiting, const Path& late, int late_rank, double seconds);

  /// By rank, in the key's high half, and region.
  const std::unordered_map<std::uint64_t, Cost>& costs() const { return costs_; }
  /// Waiting for computing that took no longer than usual.
  double in_turn_s() const { return in_turn_s_; }

 private:
  struct Usual {
    double seconds = 0;
    double pieces = 0;
  };
  struct Region {
    double late_s = 0;
    double waiting_s = 0;
    double unusual_s = 0;
  };

  double unusual_part(const Link& link) const;
  void compare(const Link* waiting, const Link* late);

  std::vector<Usual> usual_;
  std::unordered_map<std::uint64_t, Cost> costs_;
  double in_turn_s_ = 0;

  // Of the wait at hand.
  std::vector<Region> regions_;
  std::vector<std::uint32_t> touched_;
  std::vector<const Link*> late_links_;
};

}  // namespace wavescale::diagnosis
