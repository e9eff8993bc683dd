// What balancing is predicted to gain beside what it does gain, and how long a large trace takes to diagnose.
#include <wavescale/base/files.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/support/runs.hpp>
#include <wavescale/trace/format.hpp>
#include <wavescale/trace/labeller.hpp>
#include <wavescale/trace/recorder.hpp>

#include "../probe/launch.hpp"

using namespace wavescale;
using namespace wavescale::test;

namespace {

void print_gain_of_balancing() {
  const ScratchDir folder;
  for (const auto& [name, every] : {std::pair("static", 0), {"balanced", 50}}) {
    succeed(shell(folder, fmt::format("{} wavescale record --out {} --clock cpu --trace -- lmp -log none "
                                      "-screen none -in '{}' -var balance {}",
                                      mpirun("openmpi", 16), name,
                                      (source_dir() / "configs/samples/in.slab").string(), every)));
  }
  const auto replayed_s = [&](std::string_view arguments) {
    return json_of(folder, fmt::format("wavescale replay {} --platform cluster", arguments))["makespan_s"]
        .get<double>();
  };
  const double unchanged_s = replayed_s("static");
  fmt::print("| LAMMPS's slab on 16 ranks | replay | gain |\n| --- | --- | --- |\n");
  for (const auto& [name, arguments] : {std::pair("As it is", "static"),
                                        {"`--balance all`", "static --balance all"},
                                        {"`fix balance`", "balanced"}}) {
    const double seconds = replayed_s(arguments);
    fmt::print("| {} | {:.0f} ms | {:.0f}% |\n", name, 1e3 * seconds, 100 * (1 - seconds / unchanged_s));
  }
  fmt::print("\n{}\n", succeed(shell(folder, "wavescale compare static balanced --platform cluster")).out);
}

/// A ring with an allreduce in each step, 5% of noise, and one slow rank.
trace::Trace ring_rank(int rank, int ranks, int steps) {
  using trace::Call, trace::Mode;
  trace::Recorder recorder(rank, ranks, {.time_error = 0.01});
  trace::Labeller& labeller = recorder.labeller();
  Random random(1, rank);
  const auto call = [&](std::string_view region, double ns, trace::Event event) {
    event.compute_ns = static_cast<std::uint64_t>(ns * (1 + 0.05 * random.uniform()));
    const trace::RequestId request = recorder.record(event);
    labeller.locate(labeller.name(name_of(event.call, event.mode)), labeller.name(region));
    return request;
  };
  for (int step = 0; step < steps; ++step) {
    const trace::RequestId in =
        call("forces", rank == 7 ? 2e5 : 1e5,
             {.call = Call::recv, .mode = Mode::nonblocking, .recv = {(rank + ranks - 1) % ranks, 0, 800}});
    const trace::RequestId out = call(
        "forces", 1e3, {.call = Call::send, .mode = Mode::nonblocking, .send = {(rank + 1) % ranks, 0, 800}});
    call("forces", 1e2, {.call = Call::waitall, .completed = {in, out}});
    call("move", 2e4, {.call = Call::allreduce, .send = {.count = 8}});
    labeller.end_step();
  }
  return std::move(recorder).finish();
}

void print_cost_of_large_trace() {
  constexpr int ranks = 256;
  constexpr int steps = 100'000'000 / 4 / ranks + 1;
  const ScratchDir folder;
  trace::Merger merger;
  for (int rank = 0; rank < ranks; ++rank) {
    merger.add(ring_rank(rank, ranks, steps));
  }
  trace::write_trace(std::move(merger).finish(), folder / "ring.wst");
  const nlohmann::json found =
      json_of(folder, "/usr/bin/time -f '%e s, %U CPU s and %M KiB' -o cost wavescale analyze ring.wst");
  fmt::print("100 million calls of {} ranks, of which {} is found slow, take {}", ranks,
             found["delays"][0]["rank"].get<int>(), read_text(folder / "cost"));
}

}  // namespace

int main() try {
  print_gain_of_balancing();
  print_cost_of_large_trace();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
