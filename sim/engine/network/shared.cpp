#include <algorithm>
#include <bit>

#include <wavescale/engine/network/shared.hpp>

namespace wavescale::engine {
namespace {

constexpr std::uint32_t shortest_piece = 16 * 1024;
/// InfiniBand's longest packet, which no link splits.
constexpr std::uint32_t longest_whole_message = 4096;
constexpr int most_lanes = 4;
constexpr std::size_t listed_links = 10;

/// An eighth to a sixteenth of the message, and less near its end, where nothing follows that could make up
/// for those who cut in.
std::uint32_t next_piece(std::uint32_t size, std::uint32_t unsent) {
  const std::uint32_t usual = std::bit_floor(size / 8);
  const std::uint32_t piece =
      std::max(shortest_piece, std::clamp(std::bit_floor(unsent / 2), usual / 4, usual));
  return std::min(unsent, piece + unsent % shortest_piece);  // the first takes the odd bytes
}

}  // namespace

SharedNetwork::SharedNetwork(const platform::Machine& machine, NetworkOptions options, EventQueue& events,
                             TransferTiming* explained)
    : machine_(&machine),
      topology_(&machine.topology()),
      events_(&events),
      explained_(explained),
      periods_(explained != nullptr),
      own_memory_(topology_->has_graph()),
      route_choices_(options.routing == Routing::adaptive ? std::max(1, topology_->route_choices()) : 1),
      lanes_(std::max(std::min(route_choices_, most_lanes), machine.platform().node.interfaces)) {
  endpoints_.reserve(static_cast<std::size_t>(machine.ranks()));
  for (int rank = 0; rank < machine.ranks(); ++rank) {
    endpoints_.push_back({.node = machine.node_of(rank)});
  }
  if (!machine.platform().mpi.within_node.empty()) {
    copier_free_at_.resize(endpoints_.size());
  }
  if (options.contention) {
    links_.emplace(machine, periods_);
    if (machine.platform().node.memory_bandwidth < platform::unlimited) {
      memory_free_at_.resize(static_cast<std::size_t>(topology_->nodes()));
    }
  }
}

const platform::Protocol& SharedNetwork::protocol_of(const Transfer& transfer) const {
  static constexpr platform::Protocol plain;
  const platform::MpiCosts& mpi = machine_->platform().mpi;
  if (node_of(transfer.from_rank) != node_of(transfer.to_rank)) {
    return platform::protocol_for(mpi.protocols, transfer.size);
  }
  return mpi.within_node.empty() ? plain : platform::protocol_for(mpi.within_node, transfer.size);
}

Load SharedNetwork::load_of(const Transfer& transfer, std::uint32_t bytes, Moment start,
                            bool is_first) const {
  const platform::Change& byte_gap = protocol_of(transfer).byte_gap;
  const auto on_wire = static_cast<double>(bytes + (is_first ? platform::envelope_bytes : 0));
  return {start.time, on_wire * byte_gap.times, on_wire * byte_gap.add * ticks_per_second, is_first,
          start.cause};
}

Network::Started SharedNetwork::start(const Transfer& transfer) {
  if (own_memory_ && node_of(transfer.from_rank) == node_of(transfer.to_rank)) {
    return {within_node(transfer)};
  }
  if (links_ && transfer.size > longest_whole_message) {
    const TransferId id = flows_.add({transfer, transfer.size});
    const TransferId before = std::exchange(endpoint(transfer.from_rank).last_flow, id);
    if (before != 0 && waits_for(flows_[before].transfer, transfer)) {
      flows_[before].follower = id;
    } else {
      launch(id, {transfer.start, transfer.cause});
    }
    return {never, id};
  }
  const Load load = load_of(transfer, transfer.size, {transfer.start, transfer.cause}, true);
  if (!links_) {
    return {arrive(transfer, through_ports(transfer, load))};
  }
  choose_lane(transfer, load, 0);
  return {arrive(transfer, links_->carry(route_, load))};
}

SharedNetwork::Lane SharedNetwork::choose_lane(const Transfer& transfer, const Load& load, int first_choice) {
  const int from = node_of(transfer.from_rank);
  const int to = node_of(transfer.to_rank);
  int chosen = first_choice % route_choices_;
  topology_->find_route(from, to, chosen, route_);
  if (route_choices_ > 1 && !route_.empty()) {
    // UGAL: the queue at the first router's port, times the route's length. In a torus the node is that
    // router.
    const auto cost_of = [&](const platform::Route& route) {
      const std::size_t port = topology_->grid().empty() && route.size() > 1 ? 1 : 0;
      return links_->outlook(route[port], load) * std::ssize(route);
    };
    Ticks least = cost_of(route_);
    for (int later = 1; later < route_choices_; ++later) {
      const int choice = (first_choice + later) % route_choices_;
      topology_->find_route(from, to, choice, candidate_);
      if (const Ticks cost = cost_of(candidate_); cost < least) {
        least = cost;
        chosen = choice;
        route_.swap(candidate_);
      }
    }
  }
  const std::array interfaces{links_->idlest_interface(from, false, load.start),
                              links_->idlest_interface(to, true, load.start)};
  links_->add_ends(transfer.from_rank, transfer.to_rank, interfaces, route_);
  return {static_cast<std::uint8_t>(chosen), static_cast<std::uint8_t>(interfaces[0]),
          static_cast<std::uint8_t>(interfaces[1]), load.begins_message};
}

/// A connection keeps its order, and an eager message is ahead in its rank's one send queue. In a torus each
/// link has a queue of its own.
bool SharedNetwork::waits_for(const Transfer& earlier, const Transfer& later) const {
  return earlier.to_rank == later.to_rank ||
         (earlier.size <= machine_->platform().mpi.eager_limit && topology_->grid().empty());
}

void SharedNetwork::launch(TransferId id, Moment now) {
  for (int lane = 0; lane < lanes_ && flows_[id].unsent > 0; ++lane) {
    send_piece(id, now, lane);
  }
}

void SharedNetwork::send_piece(TransferId id, Moment now, int first_choice) {
  Flow& flow = flows_[id];
  const std::uint32_t bytes = next_piece(flow.transfer.size, flow.unsent);
  const Load piece = load_of(flow.transfer, bytes, now, flow.unsent == flow.transfer.size);
  const Lane lane = choose_lane(flow.transfer, piece, first_choice);
  const Way way = links_->hold(route_, piece);
  flow.unsent -= bytes;
  ++flow.pieces_under_way;
  if (const Ticks wait = way.through - now.time - way.alone; wait >= flow.longest_wait) {
    flow.longest_wait = wait;
    flow.way.bottleneck = way.bottleneck;
  }
  flow.way.alone += way.alone;
  flow.way.latency = std::max(flow.way.latency, way.latency);
  events_->push({.time = checked(way.through),
                 .rank = flow.transfer.to_rank,
                 .source = static_cast<int>(way.cause),
                 .tag = std::bit_cast<int>(lane),
                 .size = bytes,
                 .payload = id,
                 .kind = Event::Kind::transfer});
}

Ticks SharedNetwork::advance(const Event& event) {
  Flow& flow = flows_[event.payload];
  const auto lane = std::bit_cast<Lane>(event.tag);
  const Moment now{event.time, static_cast<Cause>(event.source)};
  const int sender = flow.transfer.from_rank;
  topology_->find_route(node_of(sender), node_of(event.rank), lane.route, route_);
  links_->add_ends(sender, event.rank, {lane.interface_out, lane.interface_in}, route_);
  const Load piece = load_of(flow.transfer, event.size, now, lane.is_first);
  links_->release(route_, piece);
  --flow.pieces_under_way;
  if (flow.unsent > 0) {
    send_piece(event.payload, now, lane.route);
  }
  if (flow.pieces_under_way > 0) {
    return never;
  }
  const Way round = links_->end_of_round(route_, piece);
  flow.way.through = round.through;
  flow.way.cause = round.cause;
  if (round.through - event.time > flow.longest_wait) {
    flow.way.bottleneck = round.bottleneck;
  }
  flow.way.alone =
      std::min(flow.way.alone, event.time - flow.transfer.start);  // its lanes may have run side by side

  const Ticks arrival = arrive(flow.transfer, flow.way);
  if (flow.follower != 0) {
    launch(flow.follower, now);
  } else if (TransferId& last = endpoint(sender).last_flow; last == event.payload) {
    last = 0;
  }
  flows_.drop(event.payload);
  return arrival;
}

Ticks SharedNetwork::arrive(const Transfer& transfer, Way way) {
  const bool leaves_node = node_of(transfer.from_rank) != node_of(transfer.to_rank);
  const Ticks delay = way.through - transfer.start - way.alone;
  const platform::Protocol& protocol = protocol_of(transfer);
  if (protocol.receive_gap > 0) {
    const Ticks gap = to_ticks(protocol.receive_gap);
    queue_at(endpoint(transfer.to_rank).next_arrival_at, Queue::gap, transfer.to_rank, transfer, gap,
             way.alone - gap, way);
  }
  if (!own_memory_ && links_) {
    way.latency = to_ticks(topology_->path_cost(node_of(transfer.from_rank), node_of(transfer.to_rank))
                               .latency);  // not all is in links
  }
  if (protocol.changes_latency()) {
    way.latency = to_ticks(protocol.latency_of(to_seconds(way.latency), transfer.size));
  }
  if (explained_ != nullptr) {
    *explained_ = {way.cause, leaves_node, leaves_node ? way.through : way.through + way.latency, way.alone};
  }
  if (links_ && leaves_node) {
    use_.transfer_s += to_seconds(way.through + way.latency - transfer.start);
    if (delay > 0) {
      use_.sharing_s += to_seconds(delay);
      links_->blame(way.bottleneck, delay);
    }
  }
  return checked(way.through + way.latency);
}

Ticks SharedNetwork::within_node(const Transfer& transfer) {
  const platform::Node& node = machine_->platform().node;
  const Load load = load_of(transfer, transfer.size, {transfer.start, transfer.cause}, true);
  const auto take_turn = [&](std::vector<Ticks>& queues, int which, double bandwidth) {
    Ticks unshared = 0;
    Ticks& free_at = queues.empty() ? unshared : queues[static_cast<std::size_t>(which)];
    return free_at = std::max(free_at, transfer.start) + load.time_at(ticks_per_second / bandwidth);
  };
  Ticks through = take_turn(copier_free_at_, transfer.to_rank, node.memory.bandwidth);
  if (!memory_free_at_.empty()) {
    through = std::max(through, take_turn(memory_free_at_, node_of(transfer.to_rank), node.memory_bandwidth));
  }
  return arrive(transfer, {.through = through,
                           .alone = through - transfer.start,
                           .latency = to_ticks(node.memory.latency),
                           .cause = transfer.cause});
}

void SharedNetwork::queue_at(Ticks& free_at, Queue queue, int rank, const Transfer& transfer, Ticks duration,
                             Ticks lead, Way& way) {
  const Cause cause =
      periods_.join(queue, static_cast<std::uint32_t>(rank), free_at > transfer.start, transfer.cause);
  free_at = std::max(free_at, transfer.start) + duration;
  if (free_at + lead > way.through) {
    way.through = free_at + lead;
    way.cause = cause;
  }
}

Way SharedNetwork::through_ports(const Transfer& transfer, const Load& load) {
  Endpoint& from = endpoint(transfer.from_rank);
  Endpoint& to = endpoint(transfer.to_rank);
  const platform::Node& node = machine_->platform().node;
  const double limit = std::min(node.rank_bandwidth, node.interfaces * node.interface_bandwidth);
  const platform::LinkCost path = topology_->path_cost(from.node, to.node).then({0, limit});
  // A port stands for all of its node's links, so it has its share of what is added to each.
  const auto time_in = [&](const Endpoint& end) {
    const double ticks_per_byte = ticks_per_second / std::min(limit, topology_->node_bandwidth(end.node));
    return rounded_ticks((load.bytes + load.fixed * path.bandwidth / ticks_per_second) * ticks_per_byte);
  };
  const Ticks alone = load.time_at(ticks_per_second / path.bandwidth);
  Way way{
      .through = load.start + alone, .alone = alone, .latency = to_ticks(path.latency), .cause = load.cause};
  queue_at(from.out_free_at, Queue::out, transfer.from_rank, transfer, time_in(from), 0, way);
  queue_at(to.in_free_at, Queue::in, transfer.to_rank, transfer, time_in(to), 0, way);
  return way;
}

Ticks SharedNetwork::signal_latency(int from_rank, int to_rank) const {
  const int from = node_of(from_rank);
  const int to = node_of(to_rank);
  const double route = own_memory_ && from == to ? machine_->platform().node.memory.latency
                                                 : topology_->path_cost(from, to).latency;
  return to_ticks(protocol_of({from_rank, to_rank}).latency_of(route, 0));
}

std::optional<LinkUse> SharedNetwork::link_use() const {
  return links_ ? std::optional(LinkUse{use_.transfer_s, use_.sharing_s, links_->busiest(listed_links)})
                : std::nullopt;
}

}  // namespace wavescale::engine
