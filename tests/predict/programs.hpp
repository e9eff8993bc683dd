// Programs that can be traced on any grid, so that a prediction can be held against the truth.
#pragma once

#include <algorithm>

#include <catch2/catch.hpp>
#include <fmt/ranges.h>

#include <wavescale/support/runs.hpp>
#include <wavescale/trace/format.hpp>
#include <wavescale/trace/labeller.hpp>

#include "../trace/samples.hpp"

namespace wavescale::test {

/// One rank of a grid whose x runs fastest.
class Rank {
 public:
  using Sides = std::array<int, 3>;

  Rank(int own, Sides all, trace::Recorder& recorder)
      : rank(own),
        ranks(all[0] * all[1] * all[2]),
        sides(all),
        place{own % all[0], own / all[0] % all[1], own / all[0] / all[1]},
        recorder_(&recorder) {
    recorder.labeller();
  }

  int neighbour(std::size_t axis, int way, bool wraps) const {
    Sides other = place;
    other[axis] = wraps ? (other[axis] + way + sides[axis]) % sides[axis] : other[axis] + way;
    return other[axis] < 0 || other[axis] >= sides[axis]
               ? trace::no_peer
               : other[0] + sides[0] * (other[1] + sides[1] * other[2]);
  }

  void work(std::string_view region, double ms) {
    const auto ns = static_cast<std::uint64_t>(std::llround(1e6 * ms));
    recorder_->labeller().split(recorder_->labeller().name(region), ns);
    worked_ns_ += ns;
  }

  trace::RequestId call(std::string_view site, trace::Event event) {
    event.compute_ns = std::exchange(worked_ns_, 0);
    const trace::RequestId request = recorder_->record(event);
    recorder_->labeller().locate(recorder_->labeller().name(site),
                                 recorder_->labeller().name(fmt::format("before {}", site)));
    return request;
  }

  void swap(std::string_view site, int to, int from, std::int64_t bytes, int tag = 0) {
    call(site, {.call = trace::Call::sendrecv, .send = {to, tag, bytes}, .recv = {from, tag}});
  }
  void sum() { call("sum", {.call = trace::Call::allreduce, .send = {.count = 8}}); }

  /// That of the ranks along the axis.
  int line(std::size_t axis) {
    if (lines_[axis] == 0) {
      std::vector<int> members(static_cast<std::size_t>(sides[axis]));
      std::ranges::generate(members,
                            [&, at = 0]() mutable { return neighbour(axis, at++ - place[axis], false); });
      lines_[axis] = recorder_->add_communicator(members);
    }
    return lines_[axis];
  }

  int rank;
  int ranks;
  Sides sides;
  Sides place;
  int step = 0;

 private:
  trace::Recorder* recorder_;
  std::uint64_t worked_ns_ = 0;
  Sides lines_{};
};

using Step = std::function<void(Rank&)>;

/// Returns the name of its trace.
inline std::string trace_on(const ScratchDir& folder, Rank::Sides sides, const Step& step, int steps = 5) {
  const int ranks = sides[0] * sides[1] * sides[2];
  const auto script = [&](int number, trace::Recorder& recorder) {
    Rank rank(number, sides, recorder);
    for (; rank.step < steps; ++rank.step) {
      step(rank);
      recorder.labeller().end_step();
    }
    rank.call("finalize", {.call = trace::Call::finalize});
  };
  const std::string name = fmt::format("{}.wst", ranks);
  trace::write_trace(record(ranks, script), folder / name);
  return name;
}

inline std::string traces_on(const ScratchDir& folder, const std::vector<Rank::Sides>& grids,
                             const Step& step, int steps = 5) {
  std::string names;
  for (const Rank::Sides& sides : grids) {
    names += " " + trace_on(folder, sides, step, steps);
  }
  return names;
}

inline constexpr const char* on_cluster = "--platform cluster --set platform.node.ranks=4";

inline nlohmann::json prediction_of(const ScratchDir& folder, std::string_view traces, int ranks,
                                    std::string_view options = "") {
  return json_of(folder, fmt::format("wavescale predict {} --ranks {} {} --out out {}", traces, ranks,
                                     on_cluster, options))["prediction"];
}

inline double replayed_s(const ScratchDir& folder, std::string_view trace) {
  return json_of(folder,
                 fmt::format("wavescale replay {} {} --engine loggp", trace, on_cluster))["makespan_s"];
}

/// A halo on a square of 960 cells a side, with walls.
inline void walled_halo(Rank& rank) {
  std::vector<trace::RequestId> requests;
  for (const std::size_t axis : {0U, 1U}) {
    for (const int way : {-1, 1}) {
      if (const int peer = rank.neighbour(axis, way, false); peer != trace::no_peer) {
        const std::int64_t bytes = std::int64_t{8} * (960 / rank.sides[1 - axis] + 2);
        requests.push_back(rank.call("irecv", receiving(peer, 0, trace::Mode::nonblocking)));
        requests.push_back(rank.call("isend", sending(peer, 0, bytes, trace::Mode::nonblocking)));
      }
    }
  }
  rank.work("stencil", 64.0 / rank.ranks);
  rank.call("waitall", waiting(requests, trace::Call::waitall));
  rank.sum();
}

}  // namespace wavescale::test
