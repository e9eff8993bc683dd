#pragma once

#include <optional>

#include <wavescale/cli/replay_arguments.hpp>
#include <wavescale/engine/loggp/loggops.hpp>
#include <wavescale/study/engine_choice.hpp>

namespace wavescale::cli {

/// The platform or the LogGOPS network that the arguments name. This may load SimGrid's engine, so make it in
/// a child process.
class Network {
 public:
  explicit Network(const ReplayArguments& arguments);

  replay::Settings settings() const;

  Simulated run(const goal::Schedule& schedule, const RankProgram& program);
  /// A deadlock is told in the trace's terms.
  Simulated run(const replay::Replay& replay, const RankProgram& program);
  /// When the last rank ends if messages cost nothing. A program that never computes is spared the run.
  double ideal_s(std::span<const double> useful_s, const RankProgram& program) const;

  /// The `engine` and `network` of the last run.
  Json describe() const;

 private:
  /// `traffic` is asked for only if the placement needs it.
  Simulated run(int ranks, double messages, double rank_bytes,
                const std::function<std::vector<Exchange>()>& traffic, const RankProgram& program);

  const ReplayArguments& arguments_;
  EngineRequest request_;
  std::optional<Platform> platform_;
  LogGops loggops_;
  EngineChoice choice_;
};

}  // namespace wavescale::cli
