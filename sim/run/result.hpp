// What a run and a replay give. The tables here are the definition of result.json.
#pragma once

#include <wavescale/analysis/diagnosis.hpp>
#include <wavescale/engine/engine.hpp>
#include <wavescale/host/usage.hpp>
#include <wavescale/parallel/compress.hpp>
#include <wavescale/platform/machine.hpp>
#include <wavescale/run/plan.hpp>
#include <wavescale/run/prediction.hpp>

namespace wavescale::run {

struct PhaseTimes {
  PhaseEnds seconds{};
  std::optional<double> overlap;

  Fields fields() {
    return {
        {"gather", seconds[0], "Seconds of moving rows to their tiles' owners", Unit::seconds},
        {"statistics", seconds[1], "Seconds of reducing the exact figures", Unit::seconds},
        {"transform", seconds[2], "Seconds of surveying or transforming tiles", Unit::seconds},
        {"code", seconds[3], "Seconds of coding them", Unit::seconds},
        {"merge", seconds[4], "Seconds of sending them to the writers", Unit::seconds},
        {"write", seconds[5], "Seconds of writing", Unit::seconds},
        {"overlap", overlap,
         "With `flush_every`, the seconds that remain; negative where the application went on during a flush",
         Unit::seconds}};
  }
};

struct Times {
  double app_s = 0;
  double compress_s = 0;
  double raw_dump_s = 0;
  double raw_shared_s = 0;
  double overhead = NAN;
  std::uint64_t flushes = 0;
  PhaseTimes phases;

  Fields fields() {
    return {
        {"app_s", app_s, "Seconds of the workload, until its last rank is done", Unit::seconds,
         "application time"},
        {"compress_s", compress_s, "Seconds of compressing and writing", Unit::seconds, "compress and write"},
        {"raw_dump_s", raw_dump_s, "Seconds to write the raw loads instead, to a file for each rank",
         Unit::seconds, "raw, a file each"},
        {"raw_shared_s", raw_shared_s, "Seconds to write the raw loads to one shared file", Unit::seconds,
         "raw, one shared file"},
        {"overhead", overhead, "`compress_s / app_s`; null if the workload took no time", Unit::percent},
        {"flushes", flushes, "How often the ranks compressed"},
        {"phases", phases,
         "The parts of `compress_s`, which add up to it. Each ends when the last rank leaves it"}};
  }
};

struct Sizes {
  std::uint64_t raw_bytes = 0;
  std::uint64_t compressed_bytes = 0;
  double ratio = 0;
  std::optional<std::uint64_t> trace_bytes;

  Fields fields() {
    return {{"raw_bytes", raw_bytes, "8 bytes a sample", Unit::bytes, "raw size"},
            {"compressed_bytes", compressed_bytes, "The size of `load.wsl`", Unit::bytes, "archive size"},
            {"ratio", ratio, "The first over the second", Unit::none, "compression ratio"},
            {"trace_bytes", trace_bytes, "With `trace`, the size of `trace.wst`", Unit::bytes}};
  }
};

struct Efficiency {
  double parallel = NAN;
  double load_balance = NAN;
  double communication = NAN;
  double serialisation = NAN;
  double transfer = NAN;
  double mean_useful_s = 0;
  double most_useful_s = 0;
  double ideal_s = NAN;

  Fields fields() {
    return {{"parallel", parallel, "The product of the next two"},
            {"load_balance", load_balance, "`mean_useful_s / most_useful_s`"},
            {"communication", communication, "The product of the next two"},
            {"serialisation", serialisation, "`most_useful_s / ideal_s`"},
            {"transfer", transfer, "`ideal_s` over the run's time"},
            {"mean_useful_s", mean_useful_s, "Seconds that a rank computes, on average", Unit::seconds},
            {"most_useful_s", most_useful_s, "Seconds that the busiest one does", Unit::seconds},
            {"ideal_s", ideal_s, "Seconds of the run with no latency, no overhead and unlimited bandwidth",
             Unit::seconds}};
  }
};

struct Errors {
  double nrmse = 0;
  double max = 0;
  double abs = 0;

  Fields fields() {
    return {{"nrmse", nrmse, "The RMSE, as a share of the range", Unit::none, "measured NRMSE"},
            {"max", max, "The largest error, as a share of the range", Unit::none, "largest error"},
            {"abs", abs, "The largest error, in the loads' unit"}};
  }
};

struct RegionResult {
  std::string name;
  double nrmse = 0;
  double max = 0;
  std::uint64_t compressed_bytes = 0;
  double total = 0;
  double time_lost = 0;
  double load_balance = NAN;
  double step_load_balance = NAN;

  Fields fields() {
    return {
        {"name", name, "Its name"},
        {"nrmse", nrmse, "As `error.nrmse`"},
        {"max", max, "As `error.max`"},
        {"compressed_bytes", compressed_bytes, "Its part of `load.wsl`", Unit::bytes},
        {"total", total,
         "The exact sum of its loads, in their unit: seconds, unless a matrix of counts is played"},
        {"time_lost", time_lost, "The exact sum over steps of maximum minus mean, in that unit"},
        {"load_balance", load_balance, "Mean over maximum of the ranks' totals"},
        {"step_load_balance", step_load_balance, "The sum of the steps' means over the sum of their maxima"}};
  }
};

struct Versions {
  std::string wavescale;
  std::string compiler;
  std::optional<std::string> simgrid;
  std::optional<std::string> mpi;

  Fields fields() {
    return {{"wavescale", wavescale, "Its own"},
            {"compiler", compiler, "That built it"},
            {"simgrid", simgrid, "In a simulated run"},
            {"mpi", mpi, "Under `mpirun`"}};
  }
};

struct Distribution {
  std::vector<std::uint64_t> peak_rss_bytes;
  std::vector<std::uint64_t> sent_bytes;
  std::uint64_t exchanges = 0;

  Fields fields() {
    return {{"peak_rss_bytes", peak_rss_bytes, "The most memory that each process held", Unit::bytes},
            {"sent_bytes", sent_bytes, "What each sent to the others", Unit::bytes},
            {"exchanges", exchanges, "How often they all met"}};
  }
};

struct Host {
  host::HostUsage usage;
  Versions versions;
  std::optional<std::uint64_t> threads;
  std::optional<Distribution> distributed;

  Fields fields() {
    return {{"wall_s", usage.wall_s, "Seconds that the run took", Unit::seconds},
            {"cpu_s", usage.cpu_s, "Seconds of CPU time", Unit::seconds},
            {"peak_rss_bytes", usage.peak_rss_bytes, "The most memory that a process held", Unit::bytes},
            {"threads", threads, "How many a process could use"},
            {"distributed", distributed, "With `--distributed`, on more than one process"},
            {"versions", versions, "Of the software"}};
  }
};

struct SimulatedMachine {
  std::string name;
  std::string shape;
  int nodes = 0;
  Document platform;

  Fields fields() {
    return {{"name", name, "The platform's name"},
            {"shape", shape, "Its topology, as sized for the run"},
            {"nodes", nodes, "Nodes in that"},
            {"platform", platform, "The platform, with every value"}};
  }
};

/// Raised whenever a change to the simulation moves its times.
inline constexpr int model_version = 2;

struct Model {
  int version = model_version;
  std::string accuracy;
  std::vector<std::string> algorithms;
  std::optional<engine::LinkUse> links;

  Fields fields() {
    return {{"version", version, "Of the simulation's model. Results without this section are of version 1"},
            {"accuracy", accuracy,
             "The error that the platform showed against a real machine, or that it was never checked"},
            {"algorithms", algorithms, "That collectives used, as in `allreduce: ring`"},
            {"links", links, "On `loggp` with contention; of all the stages of a run"}};
  }
};

/// `machine` is null under LogGOPS.
Model model_of(const platform::Machine* machine, const engine::Simulated& simulated);

struct Result {
  int schema = 2;
  EngineKind engine = EngineKind::loggp;
  std::uint64_t ranks = 0;
  std::uint64_t steps = 0;
  std::uint64_t messages = 0;
  Times simulated;
  Sizes data;
  std::optional<Efficiency> efficiency;
  Errors error;
  analysis::Diagnosis diagnosis;
  std::vector<RegionResult> regions;
  Host host;
  std::vector<std::string> notes;
  Document config;
  std::optional<NetworkChoice> network;
  std::optional<SimulatedMachine> machine;
  std::optional<Model> model;
  std::optional<Prediction> prediction;

  Fields fields() {
    return {
        {"schema", schema, "The version of this format"},
        {"engine", fields::Choice(engine, engine_names), "What ran it"},
        {"ranks", ranks, "MPI ranks"},
        {"steps", steps, "Time steps"},
        {"messages", messages, "Messages delivered, the codec's included; a collective network sends none"},
        {"simulated", simulated, "Times on the simulated machine; under `mpirun`, measured ones"},
        {"data", data, "Sizes"},
        {"efficiency", efficiency,
         "With `efficiencies`: those of the POP centre of excellence. The shares and `ideal_s` are null if "
         "no rank computes"},
        {"error", error, "Measured by decoding `load.wsl`; each in the region where it is worst"},
        {"diagnosis", diagnosis,
         "Whether the decoded loads still lead to the slowest ranks, in the region that loses most time"},
        {"regions", regions, "One for each region"},
        {"host", host, "The real machine. Only this section differs between two runs of one config"},
        {"notes", notes, "What to know before quoting the figures; also printed on standard error"},
        {"config", config, "The run, with its defaults filled in"},
        {"network", network, "As it was simulated; absent under `mpirun`"},
        {"machine", machine, "What was simulated; absent under `mpirun`"},
        {"model", model, "How far to trust it, and where its time went; absent under `mpirun`"},
        {"prediction", prediction, "From `wavescale predict`"}};
  }
};

struct ReplayResult {
  EngineKind engine = EngineKind::loggp;
  std::optional<NetworkChoice> network;
  int ranks = 0;
  std::uint64_t messages = 0;
  double makespan_s = 0;
  Efficiency efficiency;
  std::optional<std::uint64_t> events;
  std::optional<std::string> algorithms;
  std::optional<std::vector<std::string>> notes;
  std::optional<std::vector<double>> finish_s;
  std::optional<std::string> library;
  std::optional<Model> model;
  std::optional<double> compute_scale;
  std::optional<double> unchanged_s;

  // These are only put into words.
  std::ptrdiff_t last_rank = 0;
  double first_finish_s = 0;
  std::int64_t unreceived = 0;

  Fields fields() {
    return {
        {"engine", fields::Choice(engine, engine_names), "What ran it"},
        {"network", network, "As it was simulated; absent with `--loggp`"},
        {"ranks", ranks, "MPI ranks"},
        {"messages", messages, "Messages delivered"},
        {"makespan_s", makespan_s, "When the last rank ends", Unit::seconds},
        {"efficiency", efficiency, "Those of the POP centre of excellence"},
        {"events", events, "The trace's calls. A GOAL schedule has neither this nor the next two"},
        {"algorithms", algorithms, "The set that its collectives used"},
        {"notes", notes, "Where the replay differs from the program, or has to guess"},
        {"finish_s", finish_s, "When each rank ends, for up to 4,096 ranks", Unit::seconds},
        {"library", library, "Whose choice the set `library` followed"},
        {"model", model, "As in a run's result"},
        {"compute_scale", compute_scale, "By which all computing was multiplied, for the cores' speeds too"},
        {"unchanged_s", unchanged_s, "With `--balance` or `--speed-up`: the makespan without them",
         Unit::seconds}};
  }
};

/// Has every key that the run's result will have on a simulated machine, and nothing measured.
Result blank_result(const Request& request, const Plan& plan = {});

}  // namespace wavescale::run
