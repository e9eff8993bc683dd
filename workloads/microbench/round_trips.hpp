// Netgauge's parametrised round trips, between ranks 0 and 1. All ranks call these together, and rank 0 has
// the result. Times are in seconds, and each is the median of `repeats` samples.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <wavescale/comm/comm.hpp>

namespace wavescale {

/// Each is the time for some messages of this size and one reply of the same.
struct RoundTrips {
  std::uint64_t bytes = 0;
  int count = 10;
  double single = 0;
  /// `count` messages, at once and `delay` apart.
  double burst = 0;
  double spaced = 0;
  double delay = 0;
  /// Of a receive whose message is there already.
  double receive_overhead = 0;

  double one_way() const { return single / 2; }
  double gap() const { return (burst - single) / (count - 1); }
  double send_overhead() const { return (spaced - single) / (count - 1) - delay; }
};

/// `plan` gives the size and the count, and may give the delay.
Task<RoundTrips> time_round_trips(Comm& comm, RoundTrips plan, int repeats);

/// `sample` starts a Task<double>.
template <typename Sample>
Task<double> median_of(int repeats, Sample sample) {
  std::vector<double> samples(static_cast<std::size_t>(repeats));
  for (double& value : samples) {
    value = co_await sample();
  }
  std::ranges::sort(samples);
  co_return samples[samples.size() / 2];
}

/// Lets all ranks come to rest, and the gaps after earlier messages run out.
Task<> settle(Comm& comm, double pause);

}  // namespace wavescale
