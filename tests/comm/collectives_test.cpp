#include <numeric>

#include <catch2/catch.hpp>

#include <wavescale/comm/collectives.hpp>
#include <wavescale/support/simulate.hpp>

using namespace wavescale;

namespace {

/// Joining these is associative and does not commute, so it shows any share that is lost, doubled or out of
/// order.
struct Stretch {
  int first = 0;
  int last = 0;
  bool unbroken = true;
  bool operator==(const Stretch&) const = default;
};

Stretch join(Stretch left, Stretch right) {
  return {left.first, right.last, left.unbroken && right.unbroken && left.last + 1 == right.first};
}

Bytes concatenate(Bytes left, const Bytes& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

}  // namespace

TEST_CASE("every member gets all shares, in order") {
  const int ranks = GENERATE(1, 2, 3, 7, 8, 13, 100);
  const bool buffered = GENERATE(false, true);
  const auto program = [&](Comm& comm) -> Task<> {
    const Stretch mine{comm.rank(), comm.rank()};
    const Stretch all{0, ranks - 1};
    const Stretch by_doubling = co_await allreduce(comm, mine, join);
    const Stretch by_tree = co_await allreduce_by_tree(comm, mine, join);
    CHECK(by_doubling == all);
    CHECK(by_tree == all);
  };
  test::simulate(ranks, program, buffered);
}

TEST_CASE("bytes of different lengths merge up a tree") {
  const auto share = [](int rank) { return Bytes(250 * static_cast<std::size_t>(rank), std::byte(rank)); };
  Bytes expected;
  for (int rank = 0; rank < 11; ++rank) {
    expected = concatenate(expected, share(rank));
  }
  test::simulate(11, [&](Comm& comm) -> Task<> {
    const Bytes merged = co_await allreduce_by_tree(comm, share(comm.rank()), concatenate);
    CHECK(merged == expected);
  });
}

TEST_CASE("groups run their collectives side by side") {
  const std::vector<int> listed{8, 1, 5};
  test::simulate(10, [&](Comm& comm) -> Task<> {
    const int parity = comm.rank() % 2;
    const int sum = co_await allreduce(Group(comm, parity, 2, 5), comm.rank(), std::plus());
    CHECK(sum == (parity == 0 ? 20 : 25));
    if (const auto place = std::ranges::find(listed, comm.rank()); place != listed.end()) {
      const Group group(comm, listed, static_cast<int>(place - listed.begin()));
      const int leader = co_await broadcast(group, comm.rank());
      CHECK(leader == 8);
    }
  });
}

TEST_CASE("collectives send the textbook number of messages") {
  CHECK(test::simulate(64, [](Comm& comm) { return allreduce_bytes(comm, 8); }).messages == 64UL * 6);
  CHECK(test::simulate(13, [](Comm& comm) { return broadcast_bytes(comm, 8); }).messages == 12);
  CHECK(test::simulate(13, [](Comm& comm) { return gather(comm, 8); }).messages == 12);
  CHECK(test::simulate(13, [](Comm& comm) { return alltoall(comm, 8); }).messages == 13UL * 12);
}

TEST_CASE("nobody leaves a barrier before the last has come") {
  const auto simulated = test::simulate(11, [](Comm& comm) -> Task<> {
    co_await comm.compute(comm.rank() == 6 ? 1.0 : 0.0);
    co_await barrier(comm);
  });
  CHECK(std::ranges::min(simulated.finish_s) > 1.0);
}
