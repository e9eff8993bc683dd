// Where communication events come from. An event is the start of a call that sends, receives, waits or takes
// part in a collective; the messages inside a collective are not events.
#pragma once

#include <wavescale/intervals/collector.hpp>
#include <wavescale/study/simulate.hpp>
#include <wavescale/workloads/goal/schedule.hpp>
#include <wavescale/workloads/replay/replay.hpp>

namespace wavescale::intervals {

inline constexpr double trace_tick_s = 1e-9;
inline constexpr double simulator_tick_s = 1e-12;

/// At the times that were recorded. Throws InputError for a trace that has none.
void collect_recorded(const trace::Trace& trace, Collector& collector);

/// One rank of a replay, whose calls go to the collector.
Task<> collect_replayed(Comm& comm, replay::Replay& replay, Collector& collector, OsNoise os_noise = {});

/// One rank of a GOAL schedule. A send or a receive begins when its prerequisites are met.
Task<> collect_scheduled(Comm& comm, const goal::Schedule& schedule, Collector& collector);

/// Simulates the config's workload alone, without the codec. Call it in a child process.
void collect_simulated(const RunConfig& config, const Plan& plan, Collector& collector);

}  // namespace wavescale::intervals
