#include <numeric>

#include <catch2/catch.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/support/machines.hpp>
#include <wavescale/support/places.hpp>
#include <wavescale/support/simulate.hpp>
#include <wavescale/trace/text/text.hpp>
#include <wavescale/trace/tracing_comm.hpp>
#include <wavescale/trace_formats/exports.hpp>
#include <wavescale/workloads/goal/schedule.hpp>
#include <wavescale/workloads/replay/replay.hpp>

#include "samples.hpp"

using namespace wavescale;
using namespace wavescale::trace;
using namespace wavescale::test;
using Catch::Contains;

namespace {

/// A message of s bytes takes 1000 + (s - 1) ns, and nothing else takes time.
constexpr engine::LogGops plain{.latency = 1000e-9, .overhead = 0, .gap = 0, .byte_gap = 1e-9};
/// No send is buffered.
constexpr engine::LogGops strict{.eager_limit = 0};

using Times = std::vector<std::int64_t>;

Times in_ns(const engine::Simulated& simulated) {
  Times times;
  for (const double seconds : simulated.finish_s) {
    times.push_back(std::llround(seconds * 1e9));
  }
  return times;
}

Times finish_ns(const Trace& trace, const engine::LogGops& network = plain,
                const replay::Settings& settings = {}) {
  replay::Replay replay(trace, settings);
  try {
    return in_ns(simulate_loggops(network, trace.ranks(), [&](Comm& comm) { return replay.run(comm); }));
  } catch (const engine::Deadlock&) {
    throw engine::Deadlock("{}", replay.explain_deadlock());
  }
}

/// What the ranks send in a replay, seen by tracing that.
Traffic traffic_in(const Trace& trace, const replay::Algorithms& algorithms) {
  replay::Replay replay(trace, {.algorithms = &algorithms});
  std::list<Recorder> recorders;
  std::list<TracingComm> comms;
  simulate_loggops(strict, trace.ranks(), [&](Comm& comm) {
    return replay.run(comms.emplace_back(comm, recorders.emplace_back(comm.rank(), comm.size())));
  });
  Merger merger;
  for (Recorder& recorder : recorders) {
    merger.add(std::move(recorder).finish());
  }
  return summarise(std::move(merger).finish()).messages;
}

Trace busy(int ranks) {
  return record(ranks, [&](int rank, Recorder& recorder) { busy_program(rank, ranks, recorder); });
}

}  // namespace

TEST_CASE("a ping-pong takes what LogGP says") {
  const Trace trace = from_text({"0 compute 500\n0 send 1 0 101\n0 recv 1 0 1\n0 sleep 1e-6\n",
                                 "1 recv 0 0 101\n1 compute 2e3\n1 send 0 0 1\n"});
  CHECK(finish_ns(trace) == Times{500 + 1100 + 2000 + 1000 + 1000, 500 + 1100 + 2000});
  CHECK(finish_ns(trace, plain, {.core_speed = 2e9, .compute_scale = 4})[1] == 1000 + 1100 + 4000);
}

TEST_CASE("every collective ends without buffering, on any number of ranks and on halves of them") {
  const int ranks = GENERATE(1, 2, 3, 5, 8, 13);
  for (const replay::Algorithms& algorithms : replay::algorithm_sets) {
    CAPTURE(ranks, algorithms.name);
    for (const Library library : {Library::openmpi, Library::mpich}) {
      CHECK_NOTHROW(finish_ns(busy(ranks), strict, {.algorithms = &algorithms, .library = library}));
    }
  }
}

TEST_CASE("collectives move the bytes that their algorithms must") {
  // On 5 ranks, with the root at 3. The blocks that differ add up to 600, and the root's is 130.
  using enum Call;
  const auto [call, tree, simgrid] = GENERATE(table<Call, double, double>({{reduce, 400, 400},
                                                                           {gather, 500, 400},
                                                                           {scatter, 500, 400},
                                                                           {scan, 800, 1000},
                                                                           {allgather, 2000, 2000},
                                                                           {alltoall, 2000, 2000},
                                                                           {reduce_scatter_block, 2000, 2400},
                                                                           {gatherv, 470, 470},
                                                                           {scatterv, 470, 470},
                                                                           {allgatherv, 2400, 2400},
                                                                           {reduce_scatter, 2400, 2900},
                                                                           {alltoallv, 2400, 2400},
                                                                           {neighbor_exchange, 500, 500}}));
  CAPTURE(name_of(call));
  const Trace trace = record(
      5, [made = call](int rank, Recorder& recorder) { recorder.record(collective(made, rank, 5, 3)); });
  CHECK(traffic_in(trace, replay::algorithm_sets[0]).bytes == tree);
  CHECK(traffic_in(trace, replay::algorithm_sets[1]).bytes == simgrid);
}

TEST_CASE("a collective on a split communicator holds up its members, and only them", "[hard-input]") {
  const Trace trace = record(4, [](int rank, Recorder& recorder) {
    const int pair = recorder.add_communicator(std::array{rank % 2, rank % 2 + 2});
    recorder.record(after(rank == 3 ? 50'000 : 0, on(pair, {.call = Call::barrier})));
  });
  CHECK(finish_ns(trace) == Times{1000, 51'000, 1000, 50'000});
}

TEST_CASE("messages with one tag on two communicators with the same members do not mix") {
  const Trace trace = record(2, [](int rank, Recorder& recorder) {
    const int first = recorder.add_communicator(std::array{0, 1});
    const int second = recorder.add_communicator(std::array{0, 1});
    if (rank == 0) {
      recorder.record(on(first, sending(1, 0, 1)));
      recorder.record(after(9000, on(second, sending(1, 0, 1))));
    } else {
      recorder.record(on(second, receiving(0, 0)));
      recorder.record(after(500, on(first, receiving(0, 0))));
    }
  });
  CHECK(finish_ns(trace)[1] == 9000 + 1000 + 500);
}

TEST_CASE("a recorded wildcard and Waitany take what they took, though another message is there first",
          "[hard-input]") {
  const Trace trace = record(3, [](int rank, Recorder& recorder) {
    if (rank > 0) {
      recorder.record(after(rank == 2 ? 9000 : 0, sending(0, rank, 1)));
      return;
    }
    const RequestId wild = recorder.record(receiving(any_source, any_tag, Mode::nonblocking));
    const RequestId other = recorder.record(receiving(1, 1, Mode::nonblocking));
    const RequestId never = recorder.record(receiving(any_source, 0, Mode::nonblocking));
    recorder.record(receiving(1, 9, Mode::nonblocking));
    recorder.matched(wild, 2, 2);
    recorder.record(waiting({wild}, Call::waitany));
    recorder.cancelled(never);
    recorder.record(after(500, waiting({other, never}, Call::waitall)));
  });
  CHECK(finish_ns(trace)[0] == 9000 + 1000 + 500);
}

TEST_CASE("null peers and null requests take no time, and two requests with one envelope both end",
          "[hard-input]") {
  const Trace trace = record(2, [](int rank, Recorder& recorder) {
    recorder.record(sending(no_peer, 0, 1'000'000));
    recorder.record(waiting({recorder.record(receiving(no_peer, 0, Mode::nonblocking))}));
    recorder.record(waiting({}));
    if (rank == 0) {
      const RequestId first = recorder.record(receiving(1, 0, Mode::nonblocking));
      const RequestId second = recorder.record(receiving(1, 0, Mode::nonblocking));
      recorder.record(waiting({first, second}, Call::waitall));
    } else {
      recorder.record(sending(0, 0, 1));
      recorder.record(after(700, sending(0, 0, 1)));
    }
  });
  CHECK(finish_ns(trace) == Times{700 + 1000, 700});
  CHECK(finish_ns(from_text({"0 send -666 0 9\n0 irecv -666 0 9\n0 waitall 1\n0 compute 5\n"})) == Times{5});
}

TEST_CASE("the text's waitAny takes the first request to finish") {
  const Trace trace = from_text({"0 irecv 1 0 1\n0 irecv 2 0 1\n0 waitAny 2\n0 send 1 0 1\n0 waitAny 2\n",
                                 "1 recv 0 0 1\n1 send 0 0 1\n", "2 send 0 0 1\n"});
  CHECK(finish_ns(trace) == Times{3000, 2000, 0});
}

TEST_CASE("the text's wildcards take messages as they come, but never a collective's") {
  const Trace trace = from_text({"0 recv -333 -444 1\n0 recv 2 4 1\n0 barrier\n",
                                 "1 compute 9000\n1 send 0 7 1\n1 barrier\n", "2 send 0 4 1\n2 barrier\n"});
  CHECK(finish_ns(trace) == Times{10'000, 11'000, 11'000});
}

TEST_CASE("a non-blocking collective goes on while its rank waits for something else") {
  // Rank 2 sends only after the barrier, whose later rounds need rank 0.
  const Trace trace = record(4, [](int rank, Recorder& recorder) {
    const RequestId barrier = recorder.record({.call = Call::barrier, .mode = Mode::nonblocking});
    if (rank == 0) {
      recorder.record(receiving(2, 0));
    }
    recorder.record(waiting({barrier}));
    if (rank == 2) {
      recorder.record(sending(0, 0, 1));
    }
  });
  CHECK(finish_ns(trace) == Times{3000, 2000, 2000, 2000});
}

TEST_CASE("buffered sends and freed requests do not hold up their sender") {
  const Trace trace = record(2, [](int rank, Recorder& recorder) {
    recorder.record({.call = Call::bsend, .send = {1 - rank, 0, 100}});
    recorder.record(
        waiting({recorder.record(sending(1 - rank, 1, 100, Mode::nonblocking))}, Call::request_free));
    recorder.record(receiving(1 - rank, 1));
    recorder.record(receiving(1 - rank, 0));
  });
  CHECK_NOTHROW(finish_ns(trace, strict));
}

TEST_CASE("a deadlock names who waits for whom, and where", "[hard-input]") {
  CHECK_THROWS_WITH(
      finish_ns(from_text({"0 init\n0 compute 5\n0 recv 1 5 1\n", "1 irecv 2 6 1\n1 wait 2 1 6\n", "2 init\n",
                           "3 barrier\n"})),
      "deadlock: 3 of 4 ranks cannot go on\n"
      "  rank 0 waits for a message from rank 1 with tag 5, in the recv at its line 3\n"
      "  rank 1 waits for a message from rank 2 (which has finished) with tag 6, in the wait at its line 2\n"
      "  rank 3 waits for rank 0 to join this barrier of 4 ranks, in the barrier at its line 1");
}

TEST_CASE("text that cannot be replayed is refused with its line") {
  CHECK_THROWS_WITH(finish_ns(from_text({"0 init\n", "1 init\n1 Put 0 0 8 6\n"})),
                    Contains(R"(rank 1, line 2: "1 Put 0 0 8 6")"));
  CHECK_THROWS_WITH(
      finish_ns(from_text({"0 barrier\n0 allreduce 1 0\n", "1 barrier\n1 compute 1\n1 allreduce 2 0\n"})),
      Contains(R"(rank 1, line 3: "1 allreduce 2 0")") && Contains("communicator"));
  const Trace derived = from_text({"0 send 1 0 10 -1\n", "1 recv 0 0 10 -1\n"});
  CHECK_THROWS_WITH(finish_ns(derived), Contains("derived") && Contains("rank 0, line 1"));
  CHECK(finish_ns(derived, plain, {.derived_type_bytes = 24})[1] == 1000 + 239);
}

TEST_CASE("a rank's text that stops early gets a note") {
  const Trace trace = from_text({"0 init\n0 compute 9\n0 finalize\n", "1 init\n1 compute 9"});
  const replay::Replay replay(trace, {});
  REQUIRE(replay.notes().size() == 1);
  CHECK_THAT(replay.notes().front(), Contains("only 1 of the ranks") && Contains("cut short"));
}

TEST_CASE("exports to GOAL and to text replay in the same time as the trace") {
  const ScratchDir folder;
  const Trace trace = busy(6);
  const replay::Settings settings{.algorithms = replay::algorithm_sets.data()};
  const Times expected = finish_ns(trace, plain, settings);

  trace_formats::export_text(trace, settings, folder.path());
  CHECK(finish_ns(read_text_trace(folder / "index.txt"), plain, settings) == expected);

  trace_formats::export_goal(trace, settings, folder / "busy.goal");
  const goal::Schedule schedule = goal::parse(read_text(folder / "busy.goal"), "busy.goal");
  CHECK(in_ns(simulate_loggops(plain, 6, [&](Comm& comm) { return goal::execute(comm, schedule); })) ==
        expected);
}

TEST_CASE("the placement graph finds the groups that shuffled ranks form") {
  // Rings of 16 heavy talkers, lightly chained, on nodes of 16 cores.
  std::vector<int> names(128);
  std::iota(names.begin(), names.end(), 0);
  Random random(1);
  for (std::size_t at = 1; at < names.size(); ++at) {
    std::swap(names[at], names[random.below(at + 1)]);
  }
  platform::Placement placement{platform::Placement::Kind::graph};
  for (std::size_t at = 0; at < names.size(); ++at) {
    placement.traffic.push_back({names[at], names[at / 16 * 16 + (at + 1) % 16], 1000});
    placement.traffic.push_back({names[at], names[(at + 16) % names.size()], 1});
  }
  const platform::Machine machine = machine_of(R"("cluster")", 128, placement);
  std::map<int, int> occupants;
  for (std::size_t at = 0; at < names.size(); ++at) {
    CHECK(machine.node_of(names[at]) == machine.node_of(names[at / 16 * 16]));
    ++occupants[machine.node_of(names[at])];
  }
  CHECK(occupants.size() == 8);
  CHECK(machine_of(R"("bgl")", 3, {platform::Placement::Kind::graph}).ranks() == 3);
}
