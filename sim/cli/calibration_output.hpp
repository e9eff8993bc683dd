// What `wavescale calibrate` shares with the program that it starts on real MPI.
#pragma once

#include <optional>
#include <string>

#include <wavescale/cli/command.hpp>
#include <wavescale/microbench/parameters.hpp>
#include <wavescale/microbench/round_trips.hpp>

namespace wavescale::cli {

inline constexpr std::int64_t most_repeats = 1'000'000;

struct Measured {
  std::vector<RoundTrips> round_trips;
  /// A table has only the round trips.
  std::optional<MeasuredParameters> parameters;
  /// For the platform's `sources`.
  std::string source;
  /// Whether the codec's costs on this core are those of the machine.
  bool here = false;
};

/// All ranks call it together, and rank 0 has the result.
Task<Measured> run_benchmarks(Comm& comm, int repeats);

struct CalibrationOutput {
  std::optional<std::string> out;
  bool json = false;

  std::vector<Option> options();
  /// Fits a platform, checks it by simulating the round trips, prints both and writes the file.
  void conclude(const Measured& measured) const;
};

}  // namespace wavescale::cli
