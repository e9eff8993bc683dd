#include <algorithm>

#include <wavescale/comm/algorithms/parts.hpp>
#include <wavescale/comm/collectives.hpp>
#include <wavescale/comm/library.hpp>

namespace wavescale {
namespace {

bool has_network_for(Group group, Collective collective) {
  return group.size() == group.comm().size() && group.comm().offloads(collective);
}

Task<> on_network(Group group, Collective collective, std::uint64_t bytes) {
  co_await group.comm().offload(collective, bytes);
}

Task<> by_doubling(Group group, std::uint64_t bytes) {
  co_await allreduce(group, Sized{bytes}, [](Sized left, Sized /*right*/) { return left; });
}

Task<> by_binomial_tree(Group group, std::uint64_t bytes) {
  co_await broadcast(group, Sized{bytes});
}

Task<> by_default(Group group, CollectiveKind kind, Collective collective, std::uint64_t bytes) {
  if (has_network_for(group, collective)) {
    return on_network(group, collective, bytes);
  }
  const SimulatedMpi mpi = group.comm().simulated_mpi();
  if (mpi.library != Library::none) {
    return run_as_library(CollectiveCall::sized(kind, group, bytes));
  }
  if (kind == CollectiveKind::broadcast) {
    AlgorithmLog::note(group, kind, "binomial");
    return by_binomial_tree(group, bytes);
  }
  AlgorithmLog::note(group, kind, "recursive_doubling");
  return mpi.reduce_byte_s + mpi.copy_byte_s + mpi.fresh_byte_s > 0
             ? algorithm_named(kind, "recursive_doubling").run(CollectiveCall::sized(kind, group, bytes))
             : by_doubling(group, bytes);
}

}  // namespace

Task<> gather(Group group, std::uint64_t bytes) {
  const BinomialTree tree{group.index(), group.size()};
  const auto bytes_under = [&](int member) {
    return bytes * static_cast<std::uint64_t>(tree.subtree(member));
  };
  for (int child = 0; child < tree.children(); ++child) {
    Incoming rest = Incoming::sized(bytes_under(tree.child(child)));
    for (bool more = true; more; more = rest.size > 0) {
      co_await algorithms::recv(group, tree.child(child), algorithms::next_message(rest));
    }
  }
  Incoming rest = Incoming::sized(bytes_under(tree.index));
  for (bool more = !tree.is_root(); more; more = rest.size > 0) {
    co_await algorithms::send(group, tree.parent(), algorithms::next_message(rest));
  }
}

Task<> alltoall(Group group, std::uint64_t bytes) {
  return algorithms_for(CollectiveKind::alltoall)
      .front()
      .run(CollectiveCall::sized(CollectiveKind::alltoall, group, bytes));
}

Task<> barrier(Group group) {
  return by_default(group, CollectiveKind::barrier, Collective::barrier, 0);
}

Task<> broadcast_bytes(Group group, std::uint64_t bytes) {
  return by_default(group, CollectiveKind::broadcast, Collective::broadcast, bytes);
}

Task<> allreduce_bytes(Group group, std::uint64_t bytes) {
  return by_default(group, CollectiveKind::allreduce, Collective::allreduce, bytes);
}

}  // namespace wavescale
