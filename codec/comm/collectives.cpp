#include <algorithm>

#include <wavescale/comm/collectives.hpp>

namespace wavescale {
namespace {

bool has_network_for(Group group, Collective collective) {
  return group.size() == group.comm().size() && group.comm().offloads(collective);
}

Task<> allreduce_on(Group group, Collective collective, std::uint64_t bytes) {
  if (has_network_for(group, collective)) {
    co_await group.comm().offload(collective, bytes);
  } else {
    co_await allreduce(group, Sized{bytes}, [](Sized left, Sized /*right*/) { return left; });
  }
}

}  // namespace

Task<> gather(Group group, std::uint64_t bytes) {
  const int index = group.index();
  const int span = binomial_span(index, group.size());
  const auto subtree_bytes = [&](int first, int width) {
    return bytes * static_cast<std::uint64_t>(std::min(width, group.size() - first));
  };
  for (int step = 1; step < span && index + step < group.size(); step *= 2) {
    co_await group.comm().recv(group.rank_at(index + step), collective_tag,
                               Incoming::sized(subtree_bytes(index + step, step)));
  }
  if (index != 0) {
    co_await group.comm().send(group.rank_at(index - span), collective_tag,
                               Outgoing::sized(subtree_bytes(index, span)));
  }
}

Task<> alltoall(Group group, std::uint64_t bytes) {
  Comm& comm = group.comm();
  for (int shift = 1; shift < group.size(); ++shift) {
    Request exchange;
    co_await comm.irecv(group.rank_at((group.index() + group.size() - shift) % group.size()), collective_tag,
                        Incoming::sized(bytes), exchange);
    co_await comm.isend(group.rank_at((group.index() + shift) % group.size()), collective_tag,
                        Outgoing::sized(bytes), exchange);
    co_await comm.wait(exchange);
  }
}

Task<> barrier(Group group) {
  return allreduce_on(group, Collective::barrier, 0);
}

Task<> broadcast_bytes(Group group, std::uint64_t bytes) {
  if (has_network_for(group, Collective::broadcast)) {
    co_await group.comm().offload(Collective::broadcast, bytes);
  } else {
    co_await broadcast(group, Sized{bytes});
  }
}

Task<> allreduce_bytes(Group group, std::uint64_t bytes) {
  return allreduce_on(group, Collective::allreduce, bytes);
}

}  // namespace wavescale
