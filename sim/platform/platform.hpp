// A kind of machine, before it is sized for a run. Times are in seconds and bandwidths in bytes a second.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <wavescale/platform/mpi_costs.hpp>
#include <wavescale/platform/topology.hpp>
#include <wavescale/workloads/config/options.hpp>

namespace wavescale::platform {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

struct Node {
  int ranks = 1;
  /// Peak flops a second of one rank's core.
  double core_speed = 1e9;
  /// How many times longer the codec takes than on the core where its costs were measured.
  double codec_slowdown = 1;
  /// Where they were measured on this core: by preset or "ezw", the seconds to scan a sample, to transform
  /// one and to code a symbol.
  std::map<std::string, std::array<double, 3>, std::less<>> codec_costs;
  /// Between two ranks of the node.
  LinkCost memory{0, 10e9};
  /// That all messages within the node share.
  double memory_bandwidth = unlimited;
  /// Bytes for each rank. A benchmark whose buffers fit does not load the memory.
  double cache = 0;
  /// Of one rank: copying, and combining two vectors.
  double copy_bandwidth = unlimited;
  double reduce_bandwidth = unlimited;
  /// Of touching memory for the first time.
  double page_fault_bandwidth = unlimited;
  /// The most that one rank sends to other nodes, and receives.
  double rank_bandwidth = unlimited;
  int interfaces = 1;
  /// Of each, each way.
  double interface_bandwidth = unlimited;
  /// An interface's time for a message, beside its bytes.
  double interface_gap = 0;

  bool has_interfaces() const { return interface_bandwidth < unlimited || interface_gap > 0; }
};

/// One of nodes that differ.
struct Host {
  int ranks = 1;
  double core_speed = 1e9;

  bool operator==(const Host&) const = default;
};

/// A network that combines or spreads one value over all nodes, as a tree.
struct CollectiveNetwork {
  /// The software's time, once for the whole operation.
  double overhead = 0;
  /// For each level of a binary tree over the nodes, one way.
  double level_latency = 0;
  double bandwidth = unlimited;
};

struct Storage {
  int nodes_per_io_node = 1;
  double io_node_bandwidth = 1e9;
  /// Of the file system behind all I/O nodes.
  double total_bandwidth = unlimited;
  /// An I/O node's time to open and close a file.
  double file_cost = 0;
  /// The time of the one metadata server to create a file, and to open one that exists.
  double create_cost = 0;
  double open_cost = 0;
  /// How many times longer bytes take in a file that other ranks write too, whose blocks are locked in turn.
  double sharing_slowdown = 1;
};

/// How far a platform's times were from measurements that it was not fitted to, as shares of those.
struct Validation {
  std::string against;
  int points = 0;
  double median_error = 0;
  double p90_error = 0;
};

struct Platform {
  std::string name;
  std::string description;
  /// The size of the machine that was built, where there is one. A run may be larger.
  std::optional<int> real_nodes;
  /// A run may not be larger than this.
  std::optional<int> node_limit;
  Node node;
  /// Empty where all nodes are alike. Otherwise `node` has the most ranks and the highest speed of any.
  std::vector<Host> hosts;
  TopologyBuilder topology;
  /// Whether runs route adaptively unless they say otherwise.
  bool adaptive = false;
  MpiCosts mpi;
  std::optional<CollectiveNetwork> collective_network;
  std::optional<CollectiveNetwork> barrier_network;
  Storage storage;
  std::optional<Validation> validation;
  /// Every key with its value, as JSON that reads back to the same platform.
  std::shared_ptr<const Json> resolved;
};

/// A sentence on how far its times can be trusted.
std::string describe_accuracy(const Platform& platform);

/// What a SimGrid XML file says. Only the programs that link SimGrid can read one.
struct XmlPlatform {
  /// Throws InputError unless there are routes between so many of its first hosts.
  TopologyBuilder topology;
  std::vector<Host> hosts;
  /// Within the first host.
  LinkCost loopback;
};
using XmlReader = std::function<XmlPlatform(const std::filesystem::path&)>;

/// `given` is a built-in name, the path of a JSON or XML file, or an object, which may change a `base` of any
/// of these forms. Throws InputError.
Platform read_platform(const Json& given, const std::filesystem::path& folder,
                       const XmlReader& read_xml = {});

struct BuiltInPlatform {
  std::string_view name;
  std::string_view json;
};

/// The files of configs/platforms/, compiled in.
std::span<const BuiltInPlatform> built_in_platforms();

}  // namespace wavescale::platform
