#include <algorithm>
#include <string>
#include <vector>

#include <wavescale/base/text.hpp>
#include <wavescale/comm/algorithms/parts.hpp>
#include <wavescale/comm/whole_collectives.hpp>

namespace wavescale {

namespace {

struct KindInfo {
  std::string_view name;
  std::span<const CollectiveAlgorithm> (*algorithms)();
  /// Whether its buffer has a block for each member.
  bool has_blocks;
};

constexpr auto kinds =
    std::to_array<KindInfo>({{"alltoall", algorithms::for_alltoall, true},
                             {"allreduce", algorithms::for_allreduce, false},
                             {"broadcast", algorithms::for_broadcast, false},
                             {"allgather", algorithms::for_allgather, true},
                             {"barrier", algorithms::for_barrier, false},
                             {"reduce", algorithms::for_reduce, false},
                             {"scan", algorithms::for_scan, false},
                             {"gather", algorithms::for_gather, true},
                             {"scatter", algorithms::for_scatter, true},
                             {"reduce_scatter", algorithms::for_reduce_scatter, true},
                             {"neighbor_exchange", algorithms::for_neighbor_exchange, false}});

const KindInfo& info_of(CollectiveKind kind) {
  return kinds.at(static_cast<std::size_t>(kind));
}

}  // namespace

std::string_view name_of(CollectiveKind kind) {
  return info_of(kind).name;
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
  if (info_of(kind).has_blocks) {
    return {kind, group, Outgoing::sized(kind == CollectiveKind::alltoall ? all : bytes),
            Incoming::sized(all)};
  }
  const bool doubles = kind == CollectiveKind::allreduce && bytes % sizeof(double) == 0;
  return {kind, group, {}, Incoming::sized(bytes), doubles ? sizeof(double) : 1};
}

std::uint64_t CollectiveCall::bytes() const {
  return info_of(kind).has_blocks ? block_bytes() : result.size;
}

std::span<const CollectiveAlgorithm> all_algorithms_for(CollectiveKind kind) {
  return info_of(kind).algorithms();
}

std::span<const CollectiveAlgorithm> algorithms_for(CollectiveKind kind) {
  const auto all = all_algorithms_for(kind);
  return {all.begin(), std::ranges::find(all, false, &CollectiveAlgorithm::moves_content)};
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

Task<> Collectives::run(CollectiveKind kind, Group group, std::uint64_t bytes) {
  if ((kind == CollectiveKind::alltoall || kind == CollectiveKind::allgather) && is_default(kind)) {
    if (auto* const whole = dynamic_cast<WholeCollectives*>(&group.comm())) {
      return whole->run_whole(kind, group, bytes);
    }
  }
  AlgorithmLog::note(group, kind, selected(kind).name);
  return selected(kind).run(CollectiveCall::sized(kind, group, bytes));
}

}  // namespace wavescale
