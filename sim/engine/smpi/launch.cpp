#include <cmath>

#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <xbt/config.hpp>

#include <wavescale/engine/smpi/launch.hpp>
#include <wavescale/engine/smpi/xml_topology.hpp>

namespace wavescale {
namespace {

namespace s4u = simgrid::s4u;
using simgrid::config::get_value;

/// Judged by the path from the first rank to each other. Actors are numbered in the order of their ranks.
bool has_network_of(const Machine& machine) {
  const auto close = [](double one, double other) { return std::abs(one - other) <= 1e-6 * std::abs(other); };
  const auto actors = s4u::Engine::get_instance()->get_all_actors();
  for (int rank = 1; rank < machine.ranks(); ++rank) {
    const LinkCost expected = machine.node_of(rank) == machine.node_of(0)
                                  ? machine.platform().node.memory
                                  : machine.topology().path_cost(machine.node_of(0), machine.node_of(rank));
    const LinkCost found =
        path_cost_between(actors.front()->get_host(), actors.at(static_cast<std::size_t>(rank))->get_host());
    if (!close(found.latency, expected.latency) || !close(found.bandwidth, expected.bandwidth)) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool launched_with_eager_sends() {
  return get_value<int>("smpi/send-is-detached-thresh") > 0;
}

std::vector<std::string> launch_differences(const Machine& machine) {
  std::vector<std::string> differences;
  if (!has_network_of(machine)) {
    differences.push_back(
        fmt::format("smpirun's network or placement is not the config's: messages follow smpirun's, "
                    "while core speed, storage and collective networks are those of {}",
                    machine.platform().name));
  }
  if (get_value<bool>("smpi/simulate-computation")) {
    differences.emplace_back(
        "smpirun adds this host's own computing time, so reruns will differ; `wavescale platform "
        "export` writes the arguments that turn it off");
  }
  return differences;
}

}  // namespace wavescale
