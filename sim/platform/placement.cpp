#include <numeric>
#include <unordered_map>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/base/hilbert.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/platform/placement.hpp>
#include <wavescale/platform/rank_order.hpp>
#include <wavescale/platform/topology/readers.hpp>

namespace wavescale::platform {
namespace {

/// One node's number a line. Empty lines and `#` comments are passed over, and so is a heading with no digit.
std::vector<int> read_node_list(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  std::vector<int> nodes;
  std::size_t line_number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++line_number;
    const std::string_view entry = trim(line.substr(0, line.find('#')));
    if (entry.empty() || (nodes.empty() && entry.find_first_of("0123456789") == std::string_view::npos)) {
      continue;
    }
    const auto node = parse_number<int>(entry);
    if (!node || *node < 0 || *node >= max_nodes) {
      throw InputError(
          R"(placement.file: {} line {}: "{}" is not a node's number; give one a line, in order of rank)",
          file.string(), line_number, entry.substr(0, 60));
    }
    nodes.push_back(*node);
  }
  return nodes;
}

void check_list(const Placement& placement, std::span<const int> slots, int ranks) {
  const std::string origin = "placement.file: " + placement.file.string();
  if (std::ssize(placement.nodes) != ranks) {
    throw InputError("{} places {} ranks, and the run has {}", origin, placement.nodes.size(), ranks);
  }
  std::vector<int> occupants(slots.size());
  for (const int node : placement.nodes) {
    if (node >= std::ssize(slots)) {
      throw InputError("{} names node {}, and the last is {}", origin, node, slots.size() - 1);
    }
    if (const int room = slots[static_cast<std::size_t>(node)];
        ++occupants[static_cast<std::size_t>(node)] > room) {
      throw InputError("{} puts more than {} ranks on node {}", origin, room, node);
    }
  }
}

/// The first turns of a Fisher-Yates shuffle. Of the slots past the ranks' own it holds only those that have
/// been touched, since a machine may have far more than memory does.
std::vector<int> shuffled_slots(std::size_t nodes, std::size_t ranks, std::size_t ranks_per_node,
                                Random random) {
  const auto node_of = [&](std::size_t slot) { return static_cast<int>(slot / ranks_per_node); };
  std::vector<int> slots(ranks);
  for (std::size_t slot = 0; slot < ranks; ++slot) {
    slots[slot] = node_of(slot);
  }
  std::unordered_map<std::size_t, int> further;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    const std::size_t other = rank + random.below(nodes * ranks_per_node - rank);
    std::swap(slots[rank],
              other < ranks ? slots[other] : further.try_emplace(other, node_of(other)).first->second);
  }
  return slots;
}

/// Bytes times the links that they cross.
double hop_bytes(std::span<const Exchange> traffic, const Topology& topology, const std::vector<int>& nodes) {
  double total = 0;
  Route route;
  for (const auto& [from, to, bytes] : traffic) {
    const int source = nodes[static_cast<std::size_t>(from)];
    if (const int destination = nodes[static_cast<std::size_t>(to)]; destination != source) {
      topology.find_route(source, destination, 0, route);
      total += bytes * static_cast<double>(route.size());
    }
  }
  return total;
}

/// Lays each order out as `block` and as `curve` do, and keeps the best, which is no worse than either.
std::vector<int> place_by_traffic(std::span<const Exchange> traffic, const Topology& topology, int ranks,
                                  int ranks_per_node) {
  std::vector<std::vector<int>> layouts{place_ranks({}, topology, ranks, ranks_per_node)};
  if (!topology.grid().empty()) {
    layouts.push_back(place_ranks({Placement::Kind::curve}, topology, ranks, ranks_per_node));
  }
  std::vector<int> best;
  double least = 0;
  for (const std::vector<int>& order : rank_orders(ranks, traffic)) {
    for (const std::vector<int>& slots : layouts) {
      std::vector<int> nodes(slots.size());
      for (std::size_t at = 0; at < order.size(); ++at) {
        nodes[static_cast<std::size_t>(order[at])] = slots[at];
      }
      if (const double cost = hop_bytes(traffic, topology, nodes); best.empty() || cost < least) {
        least = cost;
        best = std::move(nodes);
      }
    }
  }
  return best;
}

}  // namespace

Placement read_placement(const Options& options, std::uint64_t seed) {
  if (options.is_object("placement")) {
    const std::filesystem::path file = options.object("placement").file("file");
    return {.kind = Placement::Kind::listed, .file = file, .nodes = read_node_list(file)};
  }
  const std::vector<std::string> names{"block", "cyclic", "curve", "random", "graph"};
  return {static_cast<Placement::Kind>(options.choice("placement", names, "block")), seed};
}

std::vector<int> place_ranks(const Placement& placement, const Topology& topology, int ranks,
                             int ranks_per_node) {
  if (placement.kind == Placement::Kind::listed) {
    check_list(placement, std::vector(static_cast<std::size_t>(topology.nodes()), ranks_per_node), ranks);
    return placement.nodes;
  }
  if (placement.kind == Placement::Kind::graph) {
    return place_by_traffic(placement.traffic, topology, ranks, ranks_per_node);
  }
  if (placement.kind == Placement::Kind::random) {
    return shuffled_slots(static_cast<std::size_t>(topology.nodes()), static_cast<std::size_t>(ranks),
                          static_cast<std::size_t>(ranks_per_node), Random(placement.seed));
  }
  const int nodes_used = (ranks - 1) / ranks_per_node + 1;
  const bool on_curve = placement.kind == Placement::Kind::curve && !topology.grid().empty();
  const std::vector<int> curve = on_curve ? hilbert_order(topology.grid()) : std::vector<int>();
  std::vector<int> nodes;
  nodes.reserve(static_cast<std::size_t>(ranks));
  for (int rank = 0; rank < ranks; ++rank) {
    const int turn = placement.kind == Placement::Kind::cyclic ? rank % nodes_used : rank / ranks_per_node;
    nodes.push_back(on_curve ? curve[static_cast<std::size_t>(turn)] : turn);
  }
  return nodes;
}

std::vector<int> place_on_hosts(const Placement& placement, std::span<const int> slots, int ranks) {
  using Kind = Placement::Kind;
  if (placement.kind == Kind::listed) {
    check_list(placement, slots, ranks);
    return placement.nodes;
  }
  // Each slot's place within its host, and the host.
  std::vector<std::pair<int, int>> all;
  for (int host = 0; host < std::ssize(slots) && (std::ssize(all) < ranks || placement.kind == Kind::random);
       ++host) {
    for (int place = 0; place < slots[static_cast<std::size_t>(host)]; ++place) {
      all.emplace_back(place, host);
    }
  }
  if (std::ssize(all) < ranks) {
    throw InputError("ranks: {} do not fit on the platform's {} hosts; use at most {}, or a larger platform",
                     ranks, slots.size(), all.size());
  }
  if (placement.kind == Kind::cyclic) {
    std::ranges::sort(all);
  }
  std::vector<int> slot_of(static_cast<std::size_t>(ranks));
  std::iota(slot_of.begin(), slot_of.end(), 0);
  if (placement.kind == Kind::random) {
    slot_of = shuffled_slots(all.size(), slot_of.size(), 1, Random(placement.seed));
  } else if (placement.kind == Kind::graph) {
    throw InputError(
        "placement: graph needs hosts that are alike; node.ranks and node.core_speed make them so");
  }
  std::ranges::transform(slot_of, slot_of.begin(),
                         [&](int slot) { return all[static_cast<std::size_t>(slot)].second; });
  return slot_of;
}

}  // namespace wavescale::platform
