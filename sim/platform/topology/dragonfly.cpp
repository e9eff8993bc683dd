// A dragonfly as Cray's XC has it. A group's routers stand in rows and columns, each joined to all others in
// its row and in its column, and every two groups are joined by the same number of global links.
#include <fmt/core.h>

#include <wavescale/base/random.hpp>
#include <wavescale/platform/topology/readers.hpp>

namespace wavescale::platform {
namespace {

struct Design {
  int rows = 1;
  int columns = 1;
  int nodes_per_router = 1;
  int global_ports = 1;  // on each router
  int most_links_between_groups = 1;
  LinkCost node_link;
  LinkCost row_link;
  LinkCost column_link;
  LinkCost global_link;

  int group_routers() const { return rows * columns; }
  int group_ports() const { return group_routers() * global_ports; }
  int group_nodes() const { return group_routers() * nodes_per_router; }
};

class Dragonfly final : public Topology {
 public:
  Dragonfly(const Design& design, int groups)
      : design_(design),
        groups_(groups),
        parallel_(
            std::min(design.most_links_between_groups, design.group_ports() / std::max(1, groups - 1))) {}

  std::string shape() const override {
    return fmt::format("dragonfly, {} x {}x{} routers", groups_, design_.rows, design_.columns);
  }
  int nodes() const override { return groups_ * design_.group_nodes(); }
  LinkId link_ids() const override { return router_link(routers(), 0); }
  double node_bandwidth(int /*node*/) const override { return design_.node_link.bandwidth; }

  /// Two minimal routes and two by way of a third group, or within a group of a third router, as Cray's Aries
  /// compares.
  int route_choices() const override { return 4; }

  void for_each_link(const std::function<void(const Link&)>& visit) const override {
    for (int node = 0; node < nodes(); ++node) {
      visit({link_from(node), node, nodes() + router_of(node), design_.node_link});
      visit({link_from(node) + 1, nodes() + router_of(node), node, design_.node_link});
    }
    for (int router = 0; router < routers(); ++router) {
      const int first = group_of(router) * design_.group_routers();
      for (int other = first; other < first + design_.group_routers(); ++other) {
        if ((row_of(other) == row_of(router)) != (column_of(other) == column_of(router))) {
          visit(local_link(router, other));
        }
      }
    }
    for (int pair = 0; pair < groups_ * groups_; ++pair) {
      for (int copy = 0; copy < parallel_ && pair / groups_ != pair % groups_; ++copy) {
        visit(global_link(pair / groups_, pair % groups_, copy));
      }
    }
  }

  void find_route(int from, int to, int choice, Route& route) const override {
    route.clear();
    walk(from, to, choice, [&](const Link& link) { route.push_back(link.id); });
  }

  LinkCost path_cost(int from, int to) const override {
    LinkCost cost;
    walk(from, to, 0, [&](const Link& link) { cost = cost.then(link.cost); });
    return cost;
  }

 private:
  int routers() const { return groups_ * design_.group_routers(); }
  int router_of(int node) const { return node / design_.nodes_per_router; }
  int group_of(int router) const { return router / design_.group_routers(); }
  int row_of(int router) const { return router / design_.columns % design_.rows; }
  int column_of(int router) const { return router % design_.columns; }

  /// The next id is the way back.
  static LinkId link_from(int node) { return 2 * static_cast<LinkId>(node); }
  LinkId router_link(int router, int port) const {
    const auto ports = static_cast<LinkId>(design_.columns + design_.rows + design_.global_ports);
    return link_from(nodes()) + static_cast<LinkId>(router) * ports + static_cast<LinkId>(port);
  }

  Link local_link(int router, int other) const {
    const bool in_row = row_of(router) == row_of(other);
    return {router_link(router, in_row ? column_of(other) : design_.columns + row_of(other)),
            nodes() + router, nodes() + other, in_row ? design_.row_link : design_.column_link};
  }

  Link global_link(int group, int other, int copy) const {
    const auto port_towards = [&](int here, int there) {
      return (there - here - 1 + groups_) % groups_ + copy * (groups_ - 1);
    };
    const int count = design_.group_routers();
    const int port = port_towards(group, other);
    const int router = group * count + port % count;
    return {router_link(router, design_.columns + design_.rows + port / count), nodes() + router,
            nodes() + other * count + port_towards(other, group) % count, design_.global_link};
  }

  template <typename Visit>
  void walk(int from, int to, int choice, Visit visit) const {
    int here = router_of(from);
    const auto follow = [&](const Link& link) {
      visit(link);
      here = link.to - nodes();
    };
    const auto within_group = [&](int router) {
      const int corner = choice % 2 == 0 ? here + column_of(router) - column_of(here)
                                         : router + column_of(here) - column_of(router);
      for (const int stop : {corner, router}) {
        if (stop != here) {
          follow(local_link(here, stop));
        }
      }
    };
    const auto to_group = [&](int group) {
      if (group != group_of(here)) {
        const Link link = global_link(group_of(here), group, (to + choice) % parallel_);
        within_group(link.from - nodes());
        follow(link);
      }
    };
    visit({link_from(from), from, nodes() + here, design_.node_link});
    if (choice >= 2 && here != router_of(to)) {
      const auto any_of = [&](int count) {
        return static_cast<int>(Random(from, to, choice).below(static_cast<std::uint64_t>(count)));
      };
      if (group_of(here) != group_of(router_of(to))) {
        to_group(any_of(groups_));
      } else {
        within_group(group_of(here) * design_.group_routers() + any_of(design_.group_routers()));
      }
    }
    to_group(group_of(router_of(to)));
    within_group(router_of(to));
    visit({link_from(to) + 1, nodes() + here, to, design_.node_link});
  }

  Design design_;
  int groups_;
  int parallel_;  // global links between two groups
};

}  // namespace

TopologyBuilder read_dragonfly(const Options& options) {
  Design design{.rows = options.count("rows", {1, 32}, 1),
                .columns = options.count("columns", {1, 64}),
                .nodes_per_router = options.count("nodes_per_router", {1, 64}),
                .global_ports = options.count("global_ports", {1, 16}),
                .node_link = read_link_cost(options)};
  design.most_links_between_groups =
      options.count("links_between_groups", {1, 1 << 16}, design.group_ports());
  const auto link_of = [&](std::string_view key, const LinkCost& fallback) {
    return LinkCost{fallback.latency,
                    options.quantity(key, Dimension::bandwidth, bandwidth_limits, fallback.bandwidth)};
  };
  design.row_link = link_of("row_bandwidth", design.node_link);
  design.column_link = link_of("column_bandwidth", design.row_link);
  design.global_link = link_of("global_bandwidth", design.row_link);
  const int most_groups = std::min(design.group_ports() + 1, max_nodes / 4 / design.group_nodes());
  return [=](int nodes) {
    return std::make_shared<Dragonfly>(design, std::min(most_groups, (nodes - 1) / design.group_nodes() + 1));
  };
}

}  // namespace wavescale::platform
