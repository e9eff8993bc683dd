#include <map>
#include <set>

#include <catch2/catch.hpp>

#include <wavescale/platform/graph_figures.hpp>
#include <wavescale/platform/link_graph.hpp>
#include <wavescale/support/machines.hpp>

using namespace wavescale;
using namespace wavescale::platform;

namespace {

std::shared_ptr<const Topology> topology_of(std::string_view keys, int nodes = 1) {
  const auto json = fmt::format(R"({{"topology": {{"latency": "1us", "bandwidth": "1GB/s", {}}}}})", keys);
  return read_platform(parse_config(json, "the test"), "").topology(nodes);
}

std::map<LinkId, Link> links_of(const Topology& topology) {
  std::map<LinkId, Link> links;
  topology.for_each_link([&](const Link& link) {
    REQUIRE(link.id < topology.link_ids());
    REQUIRE(links.emplace(link.id, link).second);
  });
  return links;
}

/// The route's cost, or nothing if its links do not lead from the one node to the other.
std::optional<LinkCost> follow(const Route& route, int from, int to, const std::map<LinkId, Link>& links) {
  LinkCost cost;
  for (const LinkId id : route) {
    if (!links.contains(id) || std::exchange(from, links.at(id).to) != links.at(id).from) {
      return std::nullopt;
    }
    cost = cost.then(links.at(id).cost);
  }
  return from == to ? std::optional(cost) : std::nullopt;
}

/// Counts the routes that are broken, cost other than `path_cost` says, or are longer than the shortest path
/// that Boost.Graph finds by more than `slack` links.
int count_bad_routes(const Topology& topology, int choices, std::size_t slack) {
  const auto links = links_of(topology);
  const LinkGraph graph = make_link_graph(topology);
  int bad = 0;
  Route route;
  for (int from = 0; from < topology.nodes(); ++from) {
    const auto hops = hops_from(graph, from);
    for (int pick = 0; pick < topology.nodes() * choices; ++pick) {
      const int to = pick / choices;
      if (to == from) {
        continue;
      }
      topology.find_route(from, to, pick % choices, route);
      const auto cost = follow(route, from, to, links);
      const LinkCost stated = topology.path_cost(from, to);
      const bool good = cost && route.size() <= hops[static_cast<std::size_t>(to)] + slack &&
                        (pick % choices > 0 ||
                         (cost->latency == Approx(stated.latency) && cost->bandwidth == stated.bandwidth));
      bad += good ? 0 : 1;
    }
  }
  return bad;
}

constexpr std::string_view two_islands =
    R"("kind": "graph", "nodes": ["a", "b", "c", "d"], "switches": ["s", "t"],
    "links": [{"from": "a", "to": "s"}, {"from": "c", "to": "s"}, {"from": "b", "to": "t"}, {"from": "d", "to": "t"},
              {"from": "s", "to": "t", "bandwidth": "100MB/s"}, {"from": "s", "to": "t", "bandwidth": "50MB/s"}])";

}  // namespace

TEST_CASE("every closed-form route is a shortest path of the graph") {
  const auto [keys, nodes] = GENERATE(table<std::string_view, int>(
      {{R"("kind": "torus", "dimensions": [4, 5, 2])", 1},
       {R"("kind": "torus", "dimensions": [3, 1, 2, 4, 2])", 1},
       {R"("kind": "torus", "dimensions": [7])", 1},
       {R"("kind": "mesh", "dimensions": [4, 3, 2])", 1},
       {R"("kind": "fat_tree")", 5},
       {R"("kind": "fat_tree", "levels": [{"down": 5, "up": 3}])", 23},
       {R"("kind": "fat_tree", "levels": [{"down": 4, "up": 2}, {"down": 3, "up": 3}])", 50},
       {two_islands, 1}}));
  CAPTURE(keys);
  const auto topology = topology_of(keys, nodes);
  CHECK(topology->nodes() >= nodes);
  CHECK(count_bad_routes(*topology, topology->route_choices(), 0) == 0);
}

TEST_CASE("a dragonfly's routes are whole, and minimal ones take one global link") {
  const auto dragonfly = topology_of(R"("kind": "dragonfly", "rows": 2, "columns": 3, "nodes_per_router": 2,
                                        "global_ports": 2, "global_bandwidth": "10MB/s")",
                                     GENERATE(12, 30, 70, 156));
  // A minimal route has up to five links between routers, where another global link may join the two
  // directly.
  CHECK(count_bad_routes(*dragonfly, 1, 4) == 0);
  CHECK(count_bad_routes(*dragonfly, dragonfly->route_choices(), 7) == 0);
  const auto links = links_of(*dragonfly);
  Route route;
  for (int to = 1; to < dragonfly->nodes(); ++to) {
    dragonfly->find_route(0, to, 0, route);
    CHECK(std::ranges::count(route, 10e6, [&](LinkId id) { return links.at(id).cost.bandwidth; }) ==
          (to < 12 ? 0 : 1));
  }
}

TEST_CASE("within a dragonfly's group, adaptive routes pass through every other router") {
  const auto group =
      topology_of(R"("kind": "dragonfly", "columns": 6, "nodes_per_router": 8, "global_ports": 1)", 48);
  std::set<LinkId> ways_out;
  Route route;
  for (int pair = 0; pair < 64; ++pair) {
    group->find_route(pair / 8, 8 + pair % 8, 2, route);
    ways_out.insert(route.at(1));
  }
  CHECK(ways_out.size() == 5);
}

TEST_CASE("a fat tree sends a leaf's destinations up different links") {
  const auto tree = topology_of(R"("kind": "fat_tree", "levels": [{"down": 4, "up": 4}])", 16);
  std::set<LinkId> ways_up;
  Route route;
  for (int to = 4; to < 8; ++to) {
    tree->find_route(0, to, 0, route);
    ways_up.insert(route[1]);
  }
  CHECK(ways_up.size() == 4);
}

TEST_CASE("diameter, mean distance and bisection have their textbook values") {
  const GraphFigures torus = measure_graph(*topology_of(R"("kind": "torus", "dimensions": [4, 8, 6])"));
  CHECK(torus.diameter == 2 + 4 + 3);
  CHECK(torus.mean_distance == Approx((4 + 8 + 6) / 4.0 * 192 / 191));
  CHECK(torus.bisection_bandwidth == Approx(2 * 4 * 6 * 1e9));

  const GraphFigures mesh = measure_graph(*topology_of(R"("kind": "mesh", "dimensions": [6, 6])"));
  CHECK(mesh.diameter == 10);
  CHECK(mesh.mean_distance == Approx(2 * 6 / 3.0));
  CHECK(mesh.bisection_bandwidth == Approx(6e9));

  const GraphFigures tree =
      measure_graph(*topology_of(R"("kind": "fat_tree", "levels": [{"down": 5, "up": 4}])", 40));
  CHECK(tree.diameter == 4);
  CHECK(tree.mean_distance == Approx((4 * 2 + 35 * 4) / 39.0));
  CHECK(tree.bisection_bandwidth == Approx(4 * 4 * 1e9));

  const GraphFigures islands = measure_graph(*topology_of(two_islands));
  CHECK(islands.bisection_exact);
  CHECK(islands.bisection_bandwidth == Approx(150e6));
}
