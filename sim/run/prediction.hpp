// The section `prediction` of a result.
#pragma once

#include <wavescale/fields/fields.hpp>

namespace wavescale::run {

struct RecordedPoint {
  std::string source;
  int ranks = 0;
  std::string grid;
  double time_s = 0;
  double efficiency = NAN;

  Fields fields() {
    return {{"source", source, "As it was named"},
            {"ranks", ranks, "MPI ranks"},
            {"grid", grid, "Their grid, the fastest axis first"},
            {"time_s", time_s, "Of its replay on the platform, in proportion if the steps were given",
             Unit::seconds},
            {"efficiency", efficiency, "As in `curve[]`"}};
  }
};

struct HeldOut {
  int ranks = 0;
  double replayed_s = 0;
  double predicted_s = 0;
  double error = NAN;
  double messages_error = NAN;
  double bytes_error = NAN;

  Fields fields() {
    return {{"ranks", ranks, "Of the largest recording"},
            {"replayed_s", replayed_s, "Its replay on the platform", Unit::seconds},
            {"predicted_s", predicted_s, "Its prediction from the others", Unit::seconds},
            {"error", error, "The second over the first, less 1", Unit::percent},
            {"messages_error", messages_error, "The same for the count of point-to-point messages",
             Unit::percent},
            {"bytes_error", bytes_error, "And for their bytes", Unit::percent}};
  }
};

struct FittedLaw {
  std::string name;
  std::string law;
  double share = 0;
  double factor = 1;
  double miss = 0;

  Fields fields() {
    return {{"name", name, "The region, or the call"},
            {"law", law,
             "In the ranks P and the sides p1, p2 and so on, as a multiple of the largest recording's"},
            {"share", share, "Of all computing, or of all bytes, in that recording", Unit::percent},
            {"factor", factor, "Its value on the predicted grid"},
            {"miss", miss, "Its largest error on a recording", Unit::percent}};
  }
};

struct RecordedImbalance {
  double lasting = 0;
  double noise = 0;
  bool placed = false;

  Fields fields() {
    return {{"lasting", lasting, "The slowest rank's expected work over the mean, less 1", Unit::percent},
            {"noise", noise, "The deviation of a rank's step from what is expected, as a share of the mean",
             Unit::percent},
            {"placed", placed,
             "Whether the imbalance keeps its place in the grid, or else is scattered over it"}};
  }
};

struct TimePart {
  std::string name;
  double seconds = 0;

  Fields fields() {
    return {{"name", name, "A region, or with `mpi:` a call"},
            {"seconds", seconds, "On the average rank", Unit::seconds}};
  }
};

struct PredictedPoint {
  int ranks = 0;
  std::string grid;
  std::uint64_t steps = 0;
  double time_s = 0;
  double low_s = 0;
  double high_s = 0;
  double efficiency = NAN;
  std::vector<TimePart> parts;

  Fields fields() {
    return {{"ranks", ranks, "MPI ranks"},
            {"grid", grid, "Their grid, the fastest axis first"},
            {"steps", steps, "Time steps"},
            {"time_s", time_s, "Of the program", Unit::seconds},
            {"low_s", low_s, "The low end of its range, which leaves out the platform's own error",
             Unit::seconds},
            {"high_s", high_s, "The high end", Unit::seconds},
            {"efficiency", efficiency, "Of weak or strong scaling, from the curve's first point"},
            {"parts", parts, "Where the time goes, the longest first"}};
  }
};

struct ScalingLimit {
  std::string name;
  std::optional<std::string> waits_for;
  int from_ranks = 0;
  double lost_s = 0;

  Fields fields() {
    return {{"name", name, "The region or call that falls furthest behind"},
            {"waits_for", waits_for, "The region whose slowest rank explains most of that call's growth"},
            {"from_ranks", from_ranks, "The first count at which it loses a tenth of the time"},
            {"lost_s", lost_s, "What it takes beyond perfect scaling, at the last", Unit::seconds}};
  }
};

struct MeasuringCost {
  double interception_s = NAN;
  std::uint64_t regions = 0;
  double collecting_s = 0;
  double archive_bytes = 0;
  double trace_bytes = 0;
  double trace_s = 0;
  double overhead = NAN;

  Fields fields() {
    return {{"interception_s", interception_s,
             "The probe's own time on a rank, at the recording's cost for each call; null without a "
             "`record.json`",
             Unit::seconds},
            {"regions", regions, "That the probe would keep"},
            {"collecting_s", collecting_s,
             "`simulated.compress_s`, flushes included, and an estimate for the regions that were pooled",
             Unit::seconds},
            {"archive_bytes", archive_bytes, "Likewise", Unit::bytes},
            {"trace_bytes", trace_bytes, "At the recording's bytes for each call", Unit::bytes},
            {"trace_s", trace_s, "For rank 0 to write those", Unit::seconds},
            {"overhead", overhead, "The three times together, over the program's", Unit::percent}};
  }
};

struct Prediction {
  std::string model;
  std::string scaling;
  bool scaling_assumed = false;
  PredictedPoint answer;
  std::uint64_t messages = 0;
  double bytes = 0;
  Nullable<HeldOut> check;
  double unexplained_calls = 0;
  double unexplained_time = 0;
  std::vector<RecordedPoint> recordings;
  std::vector<FittedLaw> time_laws;
  std::vector<FittedLaw> size_laws;
  RecordedImbalance imbalance;
  std::vector<PredictedPoint> curve;
  std::optional<ScalingLimit> limit;
  MeasuringCost measuring;

  Fields fields() {
    return {
        {"model", model, "`regular`, or for an irregular program `statistical`"},
        {"scaling", scaling, "`weak` or `strong`"},
        {"scaling_assumed", scaling_assumed, "Whether that was stated, and not measured"},
        {"", answer},
        {"messages", messages, "The program's point-to-point messages"},
        {"bytes", bytes, "In those", Unit::bytes},
        {"check", check, "The largest recording, predicted from the others; null where that cannot be done"},
        {"unexplained_calls", unexplained_calls,
         "The share of a recording's calls that no rule gives, in that where it is largest", Unit::percent},
        {"unexplained_time", unexplained_time, "The share of its time that those took", Unit::percent},
        {"recordings", recordings, "In order of their ranks"},
        {"time_laws", time_laws, "Of computing on a rank"},
        {"size_laws", size_laws, "Of messages, for up to 16 calls with most bytes"},
        {"imbalance", imbalance, "In the largest recording"},
        {"curve", curve, "Predictions on fewer ranks too, in order"},
        {"limit", limit, "What stops the scaling, if anything loses a tenth of the time"},
        {"measuring", measuring, "What recording the program there would cost, with a trace"}};
  }
};

}  // namespace wavescale::run
