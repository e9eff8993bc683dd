// A trace's computing by region and step. One without labels has one region, and its steps end at its
// collectives on the world.
#pragma once

#include <wavescale/trace/reader.hpp>

namespace wavescale::replay {

struct Work {
  trace::NameId region = 0;
  std::uint32_t step = 0;
  double seconds = 0;
  /// As recorded, in the call that follows.
  double waited_s = 0;
};

/// "compute" in a trace without labels.
std::string region_name(const trace::Trace& trace, trace::NameId region);
/// Those that the labels name, in the order of their numbers.
std::vector<trace::NameId> regions_of(const trace::Trace& trace);

std::uint64_t count_world_collectives(const trace::Trace& trace);

/// Each rank has a copy.
class WorkCutter {
 public:
  /// `core_speed` is for a text's flops.
  WorkCutter(const trace::Trace& trace, double core_speed);

  std::uint32_t steps() const { return steps_; }

  /// For each event in turn: the computing before it, in at least one piece. It is good until the next call.
  std::span<const Work> cut(const trace::Reader& reader);

 private:
  double core_speed_;
  std::uint32_t steps_;
  /// 0 where the labels have the steps.
  std::uint64_t collectives_ = 0;
  std::uint64_t passed_ = 0;
  std::vector<Work> pieces_;
};

}  // namespace wavescale::replay
