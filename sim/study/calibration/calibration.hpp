// From round trips to a platform that takes as long for them:
//
//     const auto rows = read_netgauge("loggp.out");
//     const Json platform = fit_platform(rows, infer_eager_limit(rows), "tukey", "Netgauge's table");
//     const std::vector<RoundTrips> simulated = simulate_round_trips(platform, rows);
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <wavescale/microbench/round_trips.hpp>
#include <wavescale/options/json_text.hpp>

namespace wavescale {

/// To four digits, which are more than a measurement holds. What is only the dust of a subtraction is 0.
double as_measured(double value);

/// For each power of two up to `largest_probed_bytes`, and on both sides of the eager limit.
Task<std::vector<RoundTrips>> measure_round_trips(Comm& comm, std::uint64_t eager_limit, int repeats);

/// One switch, with a rank on each node, since two ranks tell nothing of a topology.
Json fit_platform(std::span<const RoundTrips> rows, std::uint64_t eager_limit, std::string_view name,
                  std::string_view source);

/// Measures them on this core, which takes a few seconds.
void add_codec_costs(Json& platform);

/// The same benchmarks, on the event engine.
std::vector<RoundTrips> simulate_round_trips(const Json& platform, std::span<const RoundTrips> rows);

/// Over all three round trips of all sizes, as shares of the measured times.
struct FitErrors {
  double median = 0;
  double worst = 0;
};

FitErrors errors_of(std::span<const RoundTrips> simulated, std::span<const RoundTrips> measured);

}  // namespace wavescale
