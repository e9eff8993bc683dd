// Each pattern is learnt on small grids, and held against its own trace on a large one.
#include <wavescale/base/random.hpp>
#include <wavescale/trace/summary.hpp>

#include "programs.hpp"

using namespace wavescale;
using namespace wavescale::test;
using trace::Call, trace::Mode;

namespace {

void periodic_cube(Rank& rank) {
  rank.work("forces", 1);
  for (const std::size_t axis : {0U, 1U, 2U}) {
    rank.swap("up", rank.neighbour(axis, 1, true), rank.neighbour(axis, -1, true), 4096, rank.step);
    rank.swap("down", rank.neighbour(axis, -1, true), rank.neighbour(axis, 1, true), 4096, rank.step);
  }
}

void wavefront(Rank& rank) {
  for (int plane = 0; plane < 3; ++plane) {
    rank.call("from west", receiving(rank.neighbour(0, -1, false), 1));
    rank.call("from north", receiving(rank.neighbour(1, -1, false), 2));
    rank.work("sweep", 0.5);
    rank.call("to east", sending(rank.neighbour(0, 1, false), 1, 800));
    rank.call("to south", sending(rank.neighbour(1, 1, false), 2, 800));
  }
  rank.sum();
}

void even_and_odd(Rank& rank) {
  rank.work("relax", 1);
  for (const int turn : {0, 1}) {
    if (rank.rank % 2 == turn) {
      rank.call("send", sending(rank.neighbour(0, 1, true), rank.rank, 100'000));
    } else {
      rank.call("recv", receiving(rank.neighbour(0, -1, true), rank.neighbour(0, -1, true)));
    }
  }
}

/// As NAS CG.
void butterfly_and_transpose(Rank& rank) {
  const auto [x, y, z] = rank.place;
  rank.work("product", 64.0 / rank.ranks);
  for (int bit = rank.sides[0] / 2; bit > 0; bit /= 2) {
    const int peer = rank.rank + (x / bit % 2 == 1 ? -bit : bit);
    rank.swap("reduce", peer, peer, 64'000 / rank.sides[0], bit);
  }
  if (x != y) {
    rank.swap("transpose", y + x * rank.sides[0], y + x * rank.sides[0], 64'000 / rank.sides[0]);
  }
}

/// As SUMMA, with a reduction down the first column.
void rows_and_columns(Rank& rank) {
  const std::array lines{rank.line(0), rank.line(1)};
  for (int root = 0; root < rank.sides[0]; ++root) {
    for (const int line : lines) {
      rank.call(
          "share",
          {.call = Call::bcast, .communicator = line, .root = root, .send = {.count = 576'000 / rank.ranks}});
    }
    rank.work("multiply", 64.0 / rank.ranks / rank.sides[0]);
  }
  if (rank.place[0] == 0) {
    rank.call("norm", {.call = Call::reduce, .communicator = lines[1], .send = {.count = 8}});
  }
  rank.sum();
}

void ring_of_blocks(Rank& rank) {
  for (int turn = 1; turn < rank.ranks; ++turn) {
    rank.work("pairs", 0.1);
    rank.swap("pass", rank.neighbour(0, 1, true), rank.neighbour(0, -1, true), 1000);
  }
  rank.sum();
}

void all_pairs_by_hand(Rank& rank) {
  rank.work("transform", 1);
  for (int away = 1; away < rank.ranks; ++away) {
    rank.swap("block", rank.neighbour(0, away, true), rank.neighbour(0, -away, true),
              1'048'576 / rank.ranks / rank.ranks);
  }
}

/// The results come in from the last rank down.
void root_and_workers(Rank& rank) {
  if (rank.rank > 0) {
    rank.call("task", receiving(0, 0));
    rank.work("solve", 1);
    rank.call("result", sending(0, rank.rank, 500));
    return;
  }
  std::vector<trace::RequestId> requests;
  for (int worker = 1; worker < rank.ranks; ++worker) {
    requests.push_back(rank.call("hand out", sending(worker, 0, 100, Mode::nonblocking)));
  }
  rank.call("all out", waiting(requests, Call::waitall));
  for (int worker = rank.ranks - 1; worker > 0; --worker) {
    rank.call("collect", receiving(worker, worker));
    rank.work("store", 0.5);
  }
}

void overlapped_collectives(Rank& rank) {
  const trace::RequestId sum =
      rank.call("start", {.call = Call::allreduce, .mode = Mode::nonblocking, .send = {.count = 8}});
  rank.work("solve", 1);
  rank.call("faces", {.call = Call::alltoall, .send = {.count = 65'536 / rank.ranks}});
  rank.call("finish", waiting({sum}));
  trace::Event gather{.call = Call::gatherv, .send = {.count = 200}};
  gather.recv.counts.assign(rank.rank == 0 ? static_cast<std::size_t>(rank.ranks) : 0, 200);
  rank.call("gather", gather);
}

void random_peers(Rank& rank) {
  std::vector<trace::RequestId> requests;
  for (int other = 0; other < rank.ranks; ++other) {
    if (Random(std::min(other, rank.rank), std::max(other, rank.rank))
            .below(static_cast<std::uint64_t>(rank.ranks)) < 4) {
      requests.push_back(rank.call("irecv", receiving(other, 0, Mode::nonblocking)));
      requests.push_back(rank.call("isend", sending(other, 0, 1000, Mode::nonblocking)));
    }
  }
  rank.work("refine", 1);
  rank.call("waitall", waiting(requests, Call::waitall));
}

struct Pattern {
  std::string name;
  Step step;
  std::vector<Rank::Sides> recorded;
  Rank::Sides large;
};

void check_same_messages(const trace::Trace& predicted, const trace::Trace& real) {
  const std::vector<trace::Flow> ours = communication_matrix(predicted);
  const std::vector<trace::Flow> theirs = communication_matrix(real);
  CHECK(std::ranges::equal(ours, theirs, [](const trace::Flow& one, const trace::Flow& other) {
    return one.from == other.from && one.to == other.to && one.traffic.count == other.traffic.count &&
           one.traffic.bytes == Approx(other.traffic.bytes).epsilon(0.005);
  }));
  trace::Summary summary = summarise(predicted);
  for (const auto& [call, traffic] : summarise(real).calls) {
    CHECK(summary.calls[call].count == traffic.count);
    CHECK(summary.calls[call].bytes == Approx(traffic.bytes).epsilon(0.005));
  }
}

}  // namespace

TEST_CASE("a regular program's prediction has its very messages, and its time") {
  const std::vector<Rank::Sides> squares{{4, 4, 1}, {6, 6, 1}, {8, 8, 1}};
  const std::vector<Rank::Sides> lines{{4, 1, 1}, {8, 1, 1}, {16, 1, 1}};
  for (const auto& [name, step, recorded, large] :
       std::vector<Pattern>{{"walled halo", walled_halo, {{3, 3, 1}, {4, 6, 1}, {6, 8, 1}}, {15, 16, 1}},
                            {"periodic cube", periodic_cube, {{2, 2, 2}, {3, 3, 3}, {4, 4, 4}}, {6, 7, 7}},
                            {"wavefront", wavefront, {{2, 2, 1}, {3, 3, 1}, {4, 4, 1}}, {12, 12, 1}},
                            {"even and odd", even_and_odd, lines, {100, 1, 1}},
                            {"butterfly and transpose",
                             butterfly_and_transpose,
                             {{2, 2, 1}, {4, 4, 1}, {8, 8, 1}},
                             {16, 16, 1}},
                            {"rows and columns", rows_and_columns, squares, {12, 12, 1}},
                            {"ring of blocks", ring_of_blocks, lines, {50, 1, 1}},
                            {"all pairs by hand", all_pairs_by_hand, lines, {64, 1, 1}},
                            {"root and workers", root_and_workers, lines, {77, 1, 1}},
                            {"overlapped collectives", overlapped_collectives, lines, {64, 1, 1}}}) {
    CAPTURE(name);
    const ScratchDir folder;
    const std::string truth = trace_on(folder, large, step);
    const nlohmann::json found =
        prediction_of(folder, traces_on(folder, recorded, step), large[0] * large[1] * large[2], "--trace");
    CHECK(found["model"] == "regular");
    CHECK_THAT(fmt::to_string(fmt::join(large, "x")), Catch::StartsWith(found["grid"]));
    CHECK(found["unexplained_calls"] == 0);
    CHECK(found["check"]["messages_error"] == 0);
    check_same_messages(trace::read_trace(folder / "out/trace.wst"), trace::read_trace(folder / truth));
    CHECK(found["time_s"] == Approx(replayed_s(folder, truth)).epsilon(0.03));
    CHECK(found["time_s"] == Approx(replayed_s(folder, "out/trace.wst")).epsilon(0.02));
  }
}

TEST_CASE("an irregular program gets a statistical model, which is named so") {
  const ScratchDir folder;
  const std::string traces = traces_on(folder, {{16, 1, 1}, {32, 1, 1}}, random_peers);
  const nlohmann::json found = prediction_of(folder, traces, 512);
  CHECK(found["model"] == "statistical");
  CHECK(found["unexplained_calls"] == 1);
  CHECK(found["messages"] == 16 * summarise(trace::read_trace(folder / "32.wst")).messages.count);
}

TEST_CASE("a few calls that follow no rule are left out, and counted") {
  const ScratchDir folder;
  const auto step = [](Rank& rank) {
    if (rank.step == 0 && (rank.rank == 5 || rank.rank == 11)) {
      rank.swap("odd", 16 - rank.rank, 16 - rank.rank, 8, 9);
    }
    rank.swap("ring", rank.neighbour(0, 1, true), rank.neighbour(0, -1, true), 8);
  };
  const nlohmann::json found =
      prediction_of(folder, trace_on(folder, {20, 1, 1}, step), 100, "--scaling weak");
  CHECK(found["model"] == "regular");
  CHECK(found["unexplained_calls"] == Approx(2.0 / 102));
  CHECK(found["messages"] == 500);
}

TEST_CASE("steps grow as the recordings' do, or are given") {
  const ScratchDir folder;
  std::string traces;
  for (const int side : {3, 4, 5}) {
    traces += " " + trace_on(folder, {side, side, 1}, wavefront, 2 * side);
  }
  CHECK(prediction_of(folder, traces, 100)["steps"] == 20);
  const nlohmann::json given = prediction_of(folder, traces, 100, "--steps 7");
  CHECK(given["time_s"] ==
        Approx(replayed_s(folder, trace_on(folder, {10, 10, 1}, wavefront, 7))).epsilon(0.01));
}
