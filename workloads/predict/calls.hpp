// A trace as a plain list of calls for each rank, with only what a prediction needs.
#pragma once

#include <wavescale/trace/trace.hpp>
#include <wavescale/workloads/predict/peers.hpp>

namespace wavescale::predict {

struct CallSite {
  /// Empty in a trace without labels.
  std::string name;
  trace::Call call = trace::Call::remark;
  trace::Mode mode = trace::Mode::blocking;

  auto operator<=>(const CallSite&) const = default;
};

/// The site of computing that no call follows.
inline constexpr std::uint32_t no_site = 0;
inline constexpr std::uint32_t never_completed = UINT32_MAX;

struct RecordedCall {
  /// Of computing before it.
  float seconds = 0;
  /// That it sends, or in a collective's average block.
  float bytes = 0;
  /// World ranks. A collective's root is on the sending side.
  std::array<int, 2> peers{trace::no_peer, trace::no_peer};
  std::array<int, 2> tags{};
  std::uint32_t site = no_site;
  trace::NameId region = 0;
  std::uint32_t step = 0;
  /// As `CommunicatorView::id`.
  std::uint32_t communicator = 0;
  /// For one that starts a request, the call that waits for it.
  std::uint32_t completed_by = never_completed;
};

/// Polls and probes are left out, and a neighbourhood collective becomes its messages.
struct Calls {
  /// Throws InputError.
  explicit Calls(const trace::Trace& trace);

  const CallSite& site_of(const RecordedCall& call) const { return sites[call.site]; }

  std::vector<CallSite> sites{{}};
  /// That all ranks spent inside the calls of each site.
  std::vector<double> site_seconds{0};
  std::vector<std::vector<RecordedCall>> ranks;
  /// Beside the world.
  std::map<std::uint32_t, std::span<const int>> communicators;
  std::uint32_t steps = 0;
};

/// A text's flops count as nanoseconds.
inline constexpr double text_core_speed = 1e9;

}  // namespace wavescale::predict
