// What record.json holds. The probe writes it, and the report reads it.
#pragma once

#include <wavescale/fields/fields.hpp>

namespace wavescale::probe {

inline constexpr const char* recording_name = "record.json";

struct ProbePhases {
  double start = 0;
  double interception = 0;
  double unwinding = 0;
  double writing = 0;
  std::optional<double> sampling;

  Fields fields() {
    return {{"start", start, "Setting up", Unit::seconds},
            {"interception", interception,
             "The number of calls times the cost of one, measured in the same process", Unit::seconds},
            {"unwinding", unwinding, "Finding call paths", Unit::seconds},
            {"writing", writing, "Naming regions, compressing and writing", Unit::seconds},
            {"sampling", sampling, "Unwinding and counting samples, on a thread of its own", Unit::seconds}};
  }
};

struct ProbeCost {
  double overhead = 0;
  double own_s = 0;
  ProbePhases phases;
  double flush_wait_s = 0;
  double final_wait_s = 0;

  Fields fields() {
    return {
        {"overhead", overhead, "`own_s / run_s`", Unit::percent},
        {"own_s", own_s, "The probe's own time, on the rank where it is longest", Unit::seconds},
        {"phases", phases, "Its parts, on that rank"},
        {"flush_wait_s", flush_wait_s,
         "Waiting for slower ranks before flushes. It is imbalance, and not part of `own_s`", Unit::seconds},
        {"final_wait_s", final_wait_s, "The same before the last writing", Unit::seconds}};
  }
};

struct RecordedSteps {
  std::uint64_t steps = 0;
  std::uint64_t merged = 1;

  Fields fields() {
    return {{"steps", steps, "Of the archive, in a row"},
            {"merged", merged, "The program's steps that each stands for"}};
  }
};

struct RecordedRegion {
  using CallPath = std::optional<std::vector<std::string>>;

  std::string name;
  CallPath from;
  CallPath to;
  CallPath at;

  Fields fields() {
    return {{"name", name, "As in `load.wsl`"},
            {"from", from, "For work, the call path at which it begins, innermost first"},
            {"to", to, "That at which it ends"},
            {"at", at, "For time inside MPI, the call's path"}};
  }
};

struct Recording {
  int schema = 1;
  std::string program;
  std::string mpi;
  bool complete = true;
  int ranks = 0;
  std::uint64_t steps = 0;
  std::string steps_from;
  std::string clock;
  double run_s = 0;
  std::uint64_t calls = 0;
  ProbeCost cost;
  std::vector<std::string> notes;
  std::optional<std::uint64_t> trace_bytes;
  std::vector<RecordedSteps> stretches;
  std::vector<RecordedRegion> regions;

  Fields fields() {
    return {{"schema", schema, "The version of this format"},
            {"program", program, "Its name"},
            {"mpi", mpi, "The library and its version"},
            {"complete", complete, "False if the program had not reached `MPI_Finalize`"},
            {"ranks", ranks, "MPI ranks"},
            {"steps", steps, "Of the archive"},
            {"steps_from", steps_from, "What ends a step"},
            {"clock", clock, "`wall`, `cpu` or `simulated`"},
            {"run_s", run_s, "From `MPI_Init` to `MPI_Finalize`, on the slowest rank", Unit::seconds},
            {"calls", calls, "MPI calls of all ranks"},
            {"cost", cost, "What recording cost"},
            {"notes", notes, "What a reader of the figures should know"},
            {"trace_bytes", trace_bytes, "With `--trace`, the size of `trace.wst`", Unit::bytes},
            {"stretches", stretches, "How the archive's steps stand for the program's"},
            {"regions", regions, "Where each lies in the program"}};
  }
};

}  // namespace wavescale::probe
