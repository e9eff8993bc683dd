// Runs other workloads on the machine, and with the settings, of a prediction's request.
#pragma once

#include <wavescale/run/simulation.hpp>
#include <wavescale/workloads/predict/workload.hpp>

namespace wavescale::prediction {

/// What a predicted program took.
struct Outcome {
  predict::Grid grid;
  std::uint32_t steps = 0;
  double time_s = 0;
  /// On the average rank.
  std::vector<double> part_s;
  /// For each region, what its slowest rank has beyond that.
  std::vector<double> excess_s;
  predict::Volume sent;
  /// As `Program::rival_computing`.
  std::pair<double, double> rival_computing;
};

/// After its first run. Throws Error unless all its messages were received.
Outcome outcome_of(const predict::Predicted& workload, double time_s);

class Stage {
 public:
  /// Borrows the request, whose workload is a predicted one.
  explicit Stage(run::Request& request) : request_(&request), target_(request.workload->as_predicted()) {}

  const run::Request& request() const { return *request_; }
  const predict::Predicted& target() const { return *target_; }

  double replay(const predict::Recording& recording);
  Outcome simulate(const std::shared_ptr<const predict::Model>& model, const predict::Grid& grid,
                   std::uint32_t steps);
  /// A whole run of the target's model and steps, in a folder that it leaves to the caller.
  run::Result perform(const predict::Grid& grid, std::optional<std::size_t> regions,
                      const std::filesystem::path& folder);

 private:
  template <typename Use>
  auto with(std::unique_ptr<Workload> workload, const Use& use);

  run::Request* request_;
  const predict::Predicted* target_;
};

}  // namespace wavescale::prediction
