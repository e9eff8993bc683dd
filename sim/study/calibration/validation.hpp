// A platform against measurements. The tables here are the definition of validation.json.
#pragma once

#include <cmath>

#include <wavescale/fields/fields.hpp>
#include <wavescale/platform/platform.hpp>
#include <wavescale/study/calibration/measurements.hpp>

namespace wavescale::calibration {

/// A point of more is left out.
inline constexpr double most_point_messages = 1e8;

/// Runs the measurement's benchmark on the event engine, on its allocation or else the platform's first
/// nodes, and returns its figure in seconds.
double simulate_point(const platform::Platform& platform, const Measurement& point);

struct Point : Measurement {
  double predicted_s = 0;

  double error() const { return predicted_s / seconds - 1; }

  Fields fields() {
    return {{"benchmark", benchmark, "Its name"},
            {"algorithm", algorithm, "That was forced; empty where the library chose"},
            {"nodes", nodes, "Of the job"},
            {"ranks_per_node", ranks_per_node, "Of the job"},
            {"bytes", bytes, "The message, the vector, or one block", Unit::bytes},
            {"timing", fields::Choice(timing, microbench::timing_names), "How it was timed"},
            {"measured_s", seconds, "From the file", Unit::seconds},
            {"predicted_s", predicted_s, "Simulated", Unit::seconds}};
  }
};

struct Errors {
  std::uint64_t count = 0;
  double median_error = NAN;
  double p90_error = NAN;
  double within_two = NAN;
  double bias = NAN;

  static Errors of(std::span<const Point> points);

  Fields fields() {
    return {
        {"count", count, "Of the points"},
        {"median_error", median_error, "Of the absolute values of predicted / measured - 1", Unit::percent},
        {"p90_error", p90_error, "That nine points in ten do not exceed", Unit::percent},
        {"within_two", within_two, "The share that is within a factor of two", Unit::percent},
        {"bias", bias, "The median of predicted / measured - 1", Unit::percent}};
  }
};

struct BenchmarkErrors {
  std::string benchmark;
  std::string algorithm;
  Errors errors;

  std::string name() const { return algorithm.empty() ? benchmark : benchmark + ", " + algorithm; }

  Fields fields() {
    return {{"benchmark", benchmark, "Its name"}, {"algorithm", algorithm, "As in `points`"}, {"", errors}};
  }
};

struct Validation {
  int schema = 1;
  std::string platform;
  std::string source;
  Errors errors;
  std::uint64_t left_out = 0;
  std::vector<BenchmarkErrors> benchmarks;
  std::vector<std::string> notes;
  std::vector<Point> points;

  Fields fields() {
    return {{"schema", schema, "The version of this format"},
            {"platform", platform, "Its name"},
            {"source", source, "The files of measurements"},
            {"", errors},
            {"left_out", left_out, "Points of over 10^8 messages, which were not simulated"},
            {"benchmarks", benchmarks, "The errors of each"},
            {"notes", notes, "What to know before quoting the figures"},
            {"points", points, "Each measurement"}};
  }
};

/// Simulates in so many child processes at once. Throws InputError if a job does not fit on the platform.
Validation validate(const platform::Platform& platform, const Measurements& measurements, std::size_t jobs);

}  // namespace wavescale::calibration
