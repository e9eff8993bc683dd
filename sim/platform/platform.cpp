#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/platform/platform.hpp>
#include <wavescale/platform/topology/readers.hpp>

namespace wavescale::platform {
namespace {

constexpr int platform_version = 2;
constexpr int most_bases = 16;

struct TopologyKind {
  std::string_view name;
  TopologyBuilder (*read)(const Options&);
};

constexpr auto topology_kinds = std::to_array<TopologyKind>({{"torus", read_torus},
                                                             {"mesh", read_mesh},
                                                             {"fat_tree", read_fat_tree},
                                                             {"dragonfly", read_dragonfly},
                                                             {"dragonfly_plus", read_dragonfly_plus},
                                                             {"graph", read_graph},
                                                             {"simgrid", nullptr}});

std::optional<std::string> topology_kind(const Json& platform) {
  const auto kind = Json::json_pointer("/topology/kind");
  return platform.contains(kind) && platform[kind].is_string()
             ? std::optional(canonical_key(platform[kind].get<std::string>()))
             : std::nullopt;
}

/// Turns a name or a path into the object that it stands for, and lays an object over its base.
/// `within` leads from the config's folder to that of the file in which `given` stands.
Json expand(const Json& given, const std::filesystem::path& folder, const std::filesystem::path& within,
            int depth) {
  if (depth > most_bases) {
    throw InputError("platform.base: more than {} in a row; does a file build on itself?", most_bases);
  }
  if (given.is_object()) {
    Json own = given;
    if (const auto file = Json::json_pointer("/topology/file"); own.contains(file) && own[file].is_string()) {
      own[file] = (within / own[file].get<std::string>()).string();
    }
    if (own.erase("base") == 0) {
      return own;
    }
    Json merged = expand(given["base"], folder, within, depth + 1);
    if (const auto kind = topology_kind(own); kind && kind != topology_kind(merged)) {
      merged.erase("topology");
      merged.erase("real_nodes");
    }
    merged.erase("sources");  // they vouch for the base's numbers
    merged.erase("validation");
    merged["name"] = Options(merged, "platform.base", "").text("name", "custom") + " (changed)";
    merged.merge_patch(own);
    return merged;
  }
  if (!given.is_string()) {
    throw InputError("platform: must be a built-in name, a file or an object, not {}", given.type_name());
  }
  const auto name = given.get<std::string>();
  std::vector<std::string> names;
  for (const BuiltInPlatform& platform : built_in_platforms()) {
    if (platform.name == canonical_key(name)) {
      return parse_config(platform.json, platform.name);
    }
    names.emplace_back(platform.name);
  }
  const std::filesystem::path file = within / name;
  if (!std::filesystem::is_regular_file(folder / file)) {
    throw InputError(R"(platform: "{}" is neither built in nor a file; {})", name, suggest(name, names));
  }
  if (lower_case(file.extension().string()) == ".xml") {
    return {{"name", file.filename().string()}, {"topology", {{"kind", "simgrid"}, {"file", file.string()}}}};
  }
  return expand(parse_config(read_text(folder / file), file.string()), folder, file.parent_path(), depth + 1);
}

void read_codec_costs(const Options& options, Node& node) {
  for (const char* coder : {"fast", "default", "best", "ezw"}) {
    if (options.has(coder)) {
      const Options costs = options.object(coder);
      const auto cost = [&](std::string_view unit) { return costs.quantity(unit, Dimension::time, {0, 1}); };
      node.codec_costs[coder] = {cost("scan"), cost("transform"), cost("symbol")};
    }
  }
}

void read_node_limits(const Options& options, Node& node) {
  const auto bandwidth = [&](std::string_view key) {
    return options.quantity_or(key, Dimension::bandwidth, bandwidth_limits, unlimited);
  };
  node.memory_bandwidth = bandwidth("memory_bandwidth");
  node.cache = options.quantity_or("cache", Dimension::size, non_negative, 0);
  node.copy_bandwidth = bandwidth("copy_bandwidth");
  node.reduce_bandwidth = bandwidth("reduce_bandwidth");
  node.page_fault_bandwidth = bandwidth("page_fault_bandwidth");
  node.rank_bandwidth = bandwidth("rank_bandwidth");
  node.interface_bandwidth = bandwidth("interface_bandwidth");
  node.interface_gap = options.quantity_or("interface_gap", Dimension::time, latency_limits, 0);
  if (options.has("interfaces")) {
    node.interfaces = options.count("interfaces", {1, 16});
    if (node.interfaces > 1 && !node.has_interfaces()) {
      options.refuse("interfaces", "give their interface_bandwidth too");
    }
  }
}

/// A key that is given holds for all hosts. One in which they differ stays out of the resolved platform,
/// which would otherwise read back with all alike.
template <typename Value, typename Read>
Value read_for_hosts(std::vector<Host>& hosts, Value Host::* member, bool is_given, const Read& read) {
  const auto [least, most] = std::ranges::minmax(hosts.empty() ? std::vector<Host>(1) : hosts, {}, member);
  if (!is_given && least.*member != most.*member) {
    return most.*member;
  }
  const Value value = read(most.*member);
  for (Host& host : hosts) {
    host.*member = value;
  }
  return value;
}

Node read_node(const Options& options, Node node, std::vector<Host>& hosts, bool from_xml) {
  node.ranks = read_for_hosts(hosts, &Host::ranks, options.has("ranks"),
                              [&](int usual) { return options.count("ranks", {1, 65536}, usual); });
  node.core_speed = read_for_hosts(hosts, &Host::core_speed, options.has("core_speed"), [&](double usual) {
    return options.quantity("core_speed", Dimension::speed, {.min = 1}, usual);
  });
  if (std::ranges::adjacent_find(hosts, std::not_equal_to()) == hosts.end()) {
    hosts.clear();
  }
  node.codec_slowdown = options.number("codec_slowdown", {0, 1e6}, node.codec_slowdown);
  if (options.has("codec_costs")) {
    read_codec_costs(options.object("codec_costs"), node);
  }
  read_node_limits(options, node);
  if (!from_xml) {
    node.memory = {
        options.quantity("latency", Dimension::time, latency_limits, node.memory.latency),
        options.quantity("bandwidth", Dimension::bandwidth, bandwidth_limits, node.memory.bandwidth)};
  } else if (options.has("latency") || options.has("bandwidth") || options.has("memory_bandwidth")) {
    options.refuse(
        "", "a SimGrid file routes messages within a node itself; give it a loopback instead of these keys");
  }
  return node;
}

std::optional<CollectiveNetwork> read_collective_network(const Options& platform, std::string_view key,
                                                         bool carries_data) {
  if (!platform.has(key)) {
    return std::nullopt;
  }
  const Options options = platform.object(key);
  CollectiveNetwork network{options.quantity("overhead", Dimension::time, latency_limits),
                            options.quantity("level_latency", Dimension::time, latency_limits)};
  if (carries_data) {
    network.bandwidth = options.quantity("bandwidth", Dimension::bandwidth, bandwidth_limits);
  }
  return network;
}

Storage read_storage(const Options& options) {
  Storage storage;
  storage.nodes_per_io_node = options.count("nodes_per_io_node", {1, max_nodes}, storage.nodes_per_io_node);
  storage.io_node_bandwidth = options.quantity("io_node_bandwidth", Dimension::bandwidth, bandwidth_limits,
                                               storage.io_node_bandwidth);
  if (options.has("total_bandwidth")) {
    storage.total_bandwidth = options.quantity("total_bandwidth", Dimension::bandwidth, bandwidth_limits);
  }
  storage.file_cost = options.quantity("file_cost", Dimension::time, latency_limits, storage.file_cost);
  storage.create_cost = options.quantity("create_cost", Dimension::time, latency_limits, storage.create_cost);
  storage.open_cost = options.quantity("open_cost", Dimension::time, latency_limits, storage.open_cost);
  storage.sharing_slowdown = options.number("sharing_slowdown", {1, 1e6}, storage.sharing_slowdown);
  return storage;
}

Validation read_validation(const Options& options) {
  return {options.text("against"), options.count("points", {1, 1e9}),
          options.number("median_error", non_negative), options.number("p90_error", non_negative)};
}

std::optional<int> read_node_count(const Options& options, std::string_view key) {
  return options.has(key) ? std::optional(options.count(key, {1, max_nodes})) : std::nullopt;
}

}  // namespace

Platform read_platform(const Json& given, const std::filesystem::path& folder, const XmlReader& read_xml) {
  const Options options(expand(given, folder, {}, 0), "platform", folder);
  options.count("version", {1, platform_version}, platform_version);
  Platform platform{.name = options.text("name", "custom"),
                    .description = options.text("description", ""),
                    .real_nodes = read_node_count(options, "real_nodes"),
                    .node_limit = read_node_count(options, "nodes")};

  const Options topology = options.required_object("topology");
  const auto read = topology.pick("kind", topology_kinds).read;
  const bool from_xml = read == nullptr;
  if (!from_xml) {
    platform.topology = read(topology);
  } else if (read_xml) {
    const XmlPlatform xml = read_xml(topology.file("file"));
    platform.topology = xml.topology;
    platform.hosts = xml.hosts;
    platform.node.memory = xml.loopback;
  } else {
    topology.refuse("kind", "this program cannot read SimGrid's XML");
  }

  platform.node = read_node(options.object("node"), platform.node, platform.hosts, from_xml);
  platform.adaptive = options.has("adaptive") && options.flag("adaptive", false);
  platform.mpi = read_mpi_costs(options);
  platform.collective_network = read_collective_network(options, "collective_network", true);
  platform.barrier_network = read_collective_network(options, "barrier_network", false);
  platform.storage = read_storage(options.object("storage"));
  if (from_xml && !platform.mpi.within_node.empty()) {
    options.refuse("mpi.within_node", "a SimGrid file routes messages within a node itself");
  }
  if (options.has("validation")) {
    platform.validation = read_validation(options.object("validation"));
  }
  if (options.has("sources")) {
    options.raw("sources", {});
  }
  options.check_all_read();
  platform.resolved = std::make_shared<const Json>(options.resolved());
  return platform;
}

std::string describe_accuracy(const Platform& platform) {
  if (!platform.validation) {
    return fmt::format("{} was never checked against a real machine", platform.name);
  }
  const auto& [against, points, median, p90] = *platform.validation;
  return fmt::format(
      "{} was off by {:.0f}% in the median, and by at most {:.0f}% at nine in ten, of {} times from {}",
      platform.name, 100 * median, 100 * p90, points, against);
}

}  // namespace wavescale::platform
