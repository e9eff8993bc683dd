#include <algorithm>
#include <string>
#include <vector>

#include <wavescale/base/text.hpp>
#include <wavescale/comm/algorithms/parts.hpp>

namespace wavescale {

std::string_view name_of(CollectiveKind kind) {
  constexpr std::array<std::string_view, 4> names{"alltoall", "allreduce", "broadcast", "allgather"};
  return names.at(static_cast<std::size_t>(kind));
}

CollectiveCall CollectiveCall::alltoall(Group group, Outgoing blocks, Incoming result) {
  if (blocks.size != result.size || blocks.size % static_cast<std::uint64_t>(group.size()) != 0) {
    throw Error("an all-to-all of {} bytes into {} has no equal block for each of {} ranks", blocks.size,
                result.size, group.size());
  }
  return {CollectiveKind::alltoall, group, blocks, result};
}

CollectiveCall CollectiveCall::allgather(Group group, Outgoing block, Incoming result) {
  if (block.size * static_cast<std::uint64_t>(group.size()) != result.size) {
    throw Error("an allgather of {} bytes from each of {} ranks does not fill {} exactly", block.size,
                group.size(), result.size);
  }
  return {CollectiveKind::allgather, group, block, result};
}

CollectiveCall CollectiveCall::broadcast(Group group, Incoming values, int root) {
  if (root < 0 || root >= group.size()) {
    throw Error("a broadcast among {} ranks has no root {}", group.size(), root);
  }
  return {.kind = CollectiveKind::broadcast, .group = group, .result = values, .root = root};
}

CollectiveCall CollectiveCall::sized(CollectiveKind kind, Group group, std::uint64_t bytes) {
  const std::uint64_t all = bytes * static_cast<std::uint64_t>(group.size());
  if (kind == CollectiveKind::alltoall || kind == CollectiveKind::allgather) {
    return {kind, group, Outgoing::sized(kind == CollectiveKind::alltoall ? all : bytes),
            Incoming::sized(all)};
  }
  const bool doubles = kind == CollectiveKind::allreduce && bytes % sizeof(double) == 0;
  return {kind, group, {}, Incoming::sized(bytes), doubles ? sizeof(double) : 1};
}

std::span<const CollectiveAlgorithm> algorithms_for(CollectiveKind kind) {
  constexpr std::array tables{algorithms::for_alltoall, algorithms::for_allreduce, algorithms::for_broadcast,
                              algorithms::for_allgather};
  return tables.at(static_cast<std::size_t>(kind))();
}

const CollectiveAlgorithm& find_algorithm(CollectiveKind kind, std::string_view name) {
  std::vector<std::string> names;
  for (const CollectiveAlgorithm& algorithm : algorithms_for(kind)) {
    if (algorithm.name == lower_case(trim(name))) {
      return algorithm;
    }
    names.emplace_back(algorithm.name);
  }
  throw InputError(R"("{}" is no algorithm for {}; {})", name, name_of(kind), suggest(name, names));
}

Collectives::Collectives() {
  for (const CollectiveKind kind : collective_kinds) {
    select(kind, algorithms_for(kind).front());
  }
}

}  // namespace wavescale
