// A user's SimGrid platform. SimGrid parses and routes it, so every kind of zone works on both engines.
#include <cstring>
#include <fstream>
#include <unordered_map>

#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/engine/smpi/xml_file.hpp>
#include <wavescale/engine/smpi/zone.hpp>
#include <wavescale/host/child_process.hpp>

namespace wavescale::engine {
namespace {

namespace s4u = simgrid::s4u;

platform::LinkCost cost_of(const s4u::Link* link) {
  return {link->get_latency(), link->get_bandwidth()};
}

std::vector<s4u::Link*> links_between(const s4u::Host* from, const s4u::Host* to, double* latency = nullptr) {
  std::vector<s4u::Link*> links;
  try {
    from->route_to(to, links, latency);
  } catch (const std::invalid_argument&) {
    links.clear();  // zones that search for routes throw where the others return none
  }
  if (links.empty() && from != to) {
    throw InputError("there are no links from {} to {}", from->get_name(), to->get_name());
  }
  return links;
}

class XmlTopology final : public platform::Topology {
 public:
  XmlTopology() : hosts_(loaded_hosts()), links_(simgrid_engine().get_all_links()) {
    for (const s4u::Link* link : links_) {
      if (link->get_bandwidth() <= 0) {
        throw InputError("the link {} has no bandwidth", link->get_name());
      }
      ids_.emplace(link, ids_.size());
    }
    // The engine does not list the loopback that it gives hosts without one of their own.
    for (const s4u::Host* host : hosts_) {
      for (s4u::Link* link : links_between(host, host)) {
        if (ids_.emplace(link, ids_.size()).second) {
          links_.push_back(link);
        }
      }
    }
  }

  std::string shape() const override { return "as its SimGrid file has it"; }
  int nodes() const override { return static_cast<int>(hosts_.size()); }
  platform::LinkId link_ids() const override { return static_cast<platform::LinkId>(links_.size()); }
  bool has_graph() const override { return false; }
  /// The file does not say which links are a node's own.
  double node_bandwidth(int /*node*/) const override { return platform::LinkCost().bandwidth; }

  void for_each_link(const std::function<void(const platform::Link&)>& visit) const override {
    for (const s4u::Link* link : links_) {
      visit({.id = ids_.at(link),
             .cost = cost_of(link),
             .shared = link->get_sharing_policy() != s4u::Link::SharingPolicy::FATPIPE});
    }
  }

  void find_route(int from, int to, int /*choice*/, platform::Route& route) const override {
    route.clear();
    for (const s4u::Link* link : links_between(host(from), host(to))) {
      route.push_back(ids_.at(link));
    }
  }

  platform::LinkCost path_cost(int from, int to) const override {
    return path_cost_between(host(from), host(to));
  }

  const std::vector<s4u::Host*>& hosts() const { return hosts_; }

 private:
  const s4u::Host* host(int node) const { return hosts_[static_cast<std::size_t>(node)]; }

  std::vector<s4u::Host*> hosts_;
  std::vector<s4u::Link*> links_;
  std::unordered_map<const s4u::Link*, platform::LinkId> ids_;
};

void load(const std::string& platform) try {
  const host::MemoryFile file;
  std::ofstream(file.path()) << platform;
  simgrid_engine().load_platform(file.path());
  simgrid_engine().seal_platform();
} catch (const std::exception& error) {
  // Its place in the message would be that in the copy.
  const std::string_view message = error.what();
  const std::size_t place =
      message.starts_with("Parse error at") ? message.find(": ") : std::string_view::npos;
  throw InputError("SimGrid cannot read it: {}",
                   place == std::string_view::npos ? message : message.substr(place + 2));
}

/// All pairs of a large machine would take too long.
void find_routes(const XmlTopology& topology, int nodes) {
  const int stride = 1 + nodes / std::max(1, (1 << 16) / nodes);
  for (int from = 0; from < nodes; from += nodes <= 256 ? 1 : stride) {
    for (int to = 0; to < nodes; ++to) {
      topology.path_cost(from, to);
      topology.path_cost(to, from);
    }
  }
}

template <typename Job>
auto about(const std::filesystem::path& file, const Job& job) try {
  return job();
} catch (const InputError& error) {
  throw InputError("platform: {}: {}", file.string(), error.what());
}

platform::XmlPlatform read_checked(const std::filesystem::path& file) {
  static const bool is_launched = simgrid_engine().get_netzone_root() != nullptr;
  if (simgrid_engine().get_netzone_root() == nullptr) {
    const std::string text = plain_platform(file);
    try_on_simgrid([&] {
      load(text);
      const XmlTopology with_its_loopbacks;
    });
    load(text);
  }
  const auto topology = std::make_shared<const XmlTopology>();
  if (topology->nodes() == 0) {
    throw InputError("it has no hosts");
  }
  platform::XmlPlatform xml{.loopback = topology->path_cost(0, 0)};
  for (const s4u::Host* host : topology->hosts()) {
    if (host->get_speed() < 1) {
      throw InputError("its host {} has no speed", host->get_name());
    }
    xml.hosts.push_back({host->get_core_count(), host->get_speed()});
  }
  xml.topology = [topology, file, checked = std::make_shared<int>(1)](int nodes) {
    if (nodes = std::min(nodes, topology->nodes()); nodes > *checked) {
      const auto find = [&] { find_routes(*topology, nodes); };
      about(file, [&] { is_launched ? find() : try_on_simgrid(find); });
      *checked = nodes;
    }
    return std::shared_ptr(topology);
  };
  return xml;
}

}  // namespace

/// Vivaldi's coordinates give a latency that is in no link.
platform::LinkCost path_cost_between(const s4u::Host* from, const s4u::Host* to) {
  platform::LinkCost cost;
  for (const s4u::Link* link : links_between(from, to, &cost.latency)) {
    cost.bandwidth = std::min(cost.bandwidth, link->get_bandwidth());
  }
  return cost;
}

std::vector<s4u::Host*> loaded_hosts() {
  std::vector<s4u::Host*> hosts = simgrid_engine().get_all_hosts();
  std::ranges::sort(hosts, [](const s4u::Host* one, const s4u::Host* other) {
    return strverscmp(one->get_cname(), other->get_cname()) < 0;
  });
  return hosts;
}

platform::XmlPlatform read_simgrid_xml(const std::filesystem::path& file) {
  return about(file, [&] { return read_checked(file); });
}

}  // namespace wavescale::engine
