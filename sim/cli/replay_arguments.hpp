// Where and how a trace is replayed, as `replay` and `trace export` are told.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <wavescale/cli/machine_arguments.hpp>
#include <wavescale/engine/loggp/loggops.hpp>
#include <wavescale/study/engine_choice.hpp>
#include <wavescale/workloads/replay/replay.hpp>

namespace wavescale::cli {

struct ReplayArguments : MachineArguments {
  std::optional<std::string> loggp;
  std::optional<std::string> engine;
  std::optional<std::string> routing;
  bool no_contention = false;
  std::optional<std::string> algorithms;
  std::vector<std::string> collectives;
  std::optional<std::string> core_speed;
  std::optional<double> compute_scale;
  std::optional<std::int64_t> derived_type_bytes;

  std::vector<Option> options();
  bool names_network() const { return !platform.empty() || loggp; }
  /// `usual_core_speed` holds unless --core-speed is given.
  replay::Settings settings(double usual_core_speed = replay::Settings().core_speed) const;

 private:
  /// The settings borrow it.
  mutable Collectives selected_;
};

/// The platform or the LogGOPS network that the arguments name. This may load SimGrid's engine, so make it in
/// a child process.
class Network {
 public:
  explicit Network(const ReplayArguments& arguments);

  replay::Settings settings() const;

  /// `traffic` is asked for only if the placement needs it.
  Simulated run(int ranks, double messages, const std::function<std::vector<Exchange>()>& traffic,
                const RankProgram& program);
  /// A deadlock is told in the trace's terms.
  Simulated run(const replay::Replay& replay, const RankProgram& program);
  /// When the last rank ends if messages cost nothing. A program that never computes is spared the run.
  double ideal_s(std::span<const double> useful_s, const RankProgram& program) const;

  /// The `engine` and `network` of the last run.
  Json describe() const;

 private:
  const ReplayArguments& arguments_;
  EngineRequest request_;
  std::optional<Platform> platform_;
  LogGops loggops_;
  EngineChoice choice_;
};

void print_notes(const std::vector<std::string>& notes);

}  // namespace wavescale::cli
