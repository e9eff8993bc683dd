#include <algorithm>
#include <set>

#include <wavescale/trace/summary.hpp>
#include <wavescale/workloads/replay/work.hpp>

namespace wavescale::replay {

std::string region_name(const trace::Trace& trace, trace::NameId region) {
  if (region != 0) {
    return trace.name_of(region);
  }
  return std::ranges::max(regions_of(trace)) == 0 ? "compute" : "unnamed";
}

std::vector<trace::NameId> regions_of(const trace::Trace& trace) {
  std::set<trace::NameId> regions;
  for (const trace::List& list : trace.lists) {
    if (list.kind == trace::List::Kind::labels) {
      for (const std::int64_t code : list.values) {
        regions.insert(trace::Label::of(code).region);
      }
    }
  }
  return regions.empty() ? std::vector<trace::NameId>{0} : std::vector(regions.begin(), regions.end());
}

std::uint64_t count_world_collectives(const trace::Trace& trace) {
  std::uint64_t count = 0;
  for (const auto& [call, times] : trace::world_collectives(trace, trace.profile_of(0))) {
    count += times;
  }
  return count;
}

WorkCutter::WorkCutter(const trace::Trace& trace, double core_speed)
    : core_speed_(core_speed), steps_(trace.steps()) {
  constexpr std::uint64_t most_steps = 4096;
  if (steps_ == 0) {
    collectives_ = std::max<std::uint64_t>(count_world_collectives(trace), 1);
    steps_ = static_cast<std::uint32_t>(std::min(collectives_, most_steps));
  }
}

std::span<const Work> WorkCutter::cut(const trace::Reader& reader) {
  pieces_.clear();
  for (const trace::Piece& piece : reader.pieces()) {
    pieces_.push_back({piece.region, piece.step, 1e-9 * static_cast<double>(piece.ns)});
  }
  if (pieces_.empty()) {
    pieces_.push_back({.seconds = reader.compute_s(core_speed_)});
  }
  pieces_.back().waited_s = 1e-9 * static_cast<double>(reader.event().duration_ns);
  if (collectives_ > 0) {
    const double share = static_cast<double>(passed_) / static_cast<double>(collectives_);
    for (Work& piece : pieces_) {
      piece.step = steps_ == collectives_ ? static_cast<std::uint32_t>(passed_)
                                          : static_cast<std::uint32_t>(share * steps_);
    }
    const bool on_world =
        trace::is_collective(reader.event().call) && reader.event().communicator == trace::world;
    passed_ += on_world && passed_ + 1 < collectives_ ? 1 : 0;
  }
  return pieces_;
}

}  // namespace wavescale::replay
