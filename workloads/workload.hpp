#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <wavescale/comm/algorithms.hpp>
#include <wavescale/options/options.hpp>
#include <wavescale/workloads/load_log.hpp>

namespace wavescale {

namespace replay {
class Replay;
}

inline constexpr int default_steps = 128;

/// What a run tells its workload.
struct Scale {
  std::optional<int> ranks;
  std::optional<int> steps;
  std::uint64_t seed = 1;
  /// Peak flops a second of one rank's core.
  double core_speed = 1e9;
  /// Where the config has no `ranks` and the workload no count of its own: how many processes were launched.
  std::optional<int> launched_ranks;

  /// Throws InputError if nothing gives a count.
  int required_ranks() const;
};

/// A forecast for one rank, to choose an engine and to tell whether a run fits in memory.
struct Appetite {
  /// Each step, allreduces apart.
  double messages_per_step = 0;
  double allreduces_per_step = 0;
  double message_bytes = 0;
  /// What the workload keeps beside its coroutines.
  double state_bytes = 0;
};

/// An SPMD program. Simulated ranks share one object.
class Workload {
 public:
  virtual ~Workload() = default;

  int ranks() const { return ranks_; }
  int steps() const { return steps_; }
  const std::vector<std::string>& regions() const { return regions_; }
  /// The program makes its collective calls through these.
  Collectives& collectives() const { return *collectives_; }
  void use(std::shared_ptr<Collectives> collectives) { collectives_ = std::move(collectives); }

  virtual Appetite appetite() const = 0;
  /// What a reader of the results has to know.
  virtual std::vector<std::string> notes() const { return {}; }
  /// If it replays a trace. Then its messages are known before it runs, and it has no ends of steps to flush
  /// at.
  virtual const replay::Replay* as_replay() const { return nullptr; }
  /// One rank's program. It logs each region in each step, but may leave out those with no load.
  virtual Task<> run(Comm& comm, LoadLog& log) = 0;

 protected:
  Workload(int ranks, int steps, std::vector<std::string> regions)
      : ranks_(ranks), steps_(steps), regions_(std::move(regions)) {}

 private:
  int ranks_;
  int steps_;
  std::vector<std::string> regions_;
  std::shared_ptr<Collectives> collectives_ = std::make_shared<Collectives>();
};

/// The workload that `kind` names. It does no heavy work before it is run. Throws InputError.
std::unique_ptr<Workload> make_workload(const Options& options, const Scale& scale);

/// Reads an algorithm's name for each collective, as in {"alltoall": "bruck"}. Throws InputError.
Collectives read_collectives(const Options& options);

}  // namespace wavescale
