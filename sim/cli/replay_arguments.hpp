// Where and how a trace is replayed, as `replay`, `intervals` and `trace export` are told.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <wavescale/cli/machine_arguments.hpp>
#include <wavescale/workloads/goal/schedule.hpp>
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
  /// Nothing for any other kind of trace. Throws InputError.
  std::optional<goal::Schedule> read_if_goal(const std::filesystem::path& file) const;

 private:
  /// The settings borrow it.
  mutable Collectives selected_;
};

}  // namespace wavescale::cli
