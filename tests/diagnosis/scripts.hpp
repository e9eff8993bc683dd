// Traces whose every wait can be worked out on paper.
#pragma once

#include <catch2/catch.hpp>

#include <wavescale/support/runs.hpp>
#include <wavescale/trace/format.hpp>
#include <wavescale/trace/labeller.hpp>

#include "../trace/samples.hpp"

namespace wavescale::test {

inline constexpr int scripted_steps = 10;

inline void write_steps(const std::filesystem::path& file, int ranks, const RankScript& step,
                        trace::RecorderSettings settings = {}) {
  const auto script = [&](int rank, trace::Recorder& recorder) {
    for (int turn = 0; turn < scripted_steps; ++turn) {
      step(rank, recorder);
      recorder.labeller().end_step();
    }
  };
  trace::write_trace(record(ranks, script, settings), file);
}

inline trace::Event summing() {
  return {.call = trace::Call::allreduce, .send = {.count = 8}};
}

/// Rank 2 has 8 ms of forces where the others have 4. All have 1 ms of output.
inline void one_slow_rank(int rank, trace::Recorder& recorder) {
  work_then(recorder, "forces (a.c:10)", rank == 2 ? 8 : 4, summing());
  work_then(recorder, "output (a.c:20)", 1, {.call = trace::Call::barrier});
}

/// A time of the whole run, as milliseconds a step.
inline double ms_a_step(const nlohmann::json& seconds) {
  return 1e3 * seconds.get<double>() / scripted_steps;
}

}  // namespace wavescale::test
