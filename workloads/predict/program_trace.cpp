#include <cmath>
#include <numeric>

#include <wavescale/base/memory.hpp>
#include <wavescale/trace/labeller.hpp>
#include <wavescale/workloads/predict/program.hpp>

namespace wavescale::predict {
namespace {

class Transcriber {
 public:
  Transcriber(const Program& program, int rank, trace::RecorderSettings settings)
      : scripts_(&program.model().scripts()),
        cursor_(program, rank),
        recorder_(rank, program.grid().ranks(), settings),
        open_(cursor_.slots()) {
    std::vector<int> world(
        scripts_->communicators.size() > 1 ? static_cast<std::size_t>(program.grid().ranks()) : 0);
    std::iota(world.begin(), world.end(), 0);
    for (std::size_t number = 1; number < scripts_->communicators.size(); ++number) {
      const std::span<const int> members = program.communicator(number, rank).members;
      recorder_.add_communicator(members.empty() ? world : members);
    }
  }

  trace::Trace transcribe() && {
    trace::Labeller& labeller = recorder_.labeller();
    trace::NameId region = 0;
    std::uint64_t ns = 0;
    for (int step = 0; cursor_.next();) {
      for (; step < cursor_.step(); ++step) {
        labeller.end_step();
      }
      region = labeller.name(scripts_->regions[cursor_.statement().region]);
      const auto own_ns = static_cast<std::uint64_t>(std::llround(1e9 * cursor_.seconds()));
      ns += own_ns;
      if (cursor_.site_number() == no_site) {
        labeller.split(region, own_ns);
      } else {
        record(std::exchange(ns, 0));
        labeller.locate(labeller.name(cursor_.site().name), region);
      }
    }
    recorder_.record({.call = trace::Call::finalize, .compute_ns = ns});
    labeller.locate(labeller.name("MPI_Finalize"), region);
    labeller.end_step();
    return std::move(recorder_).finish();
  }

 private:
  void record(std::uint64_t compute_ns) {
    const Statement& statement = cursor_.statement();
    trace::Event event{.call = cursor_.site().call, .mode = cursor_.site().mode};
    if (trace::is_collective(event.call)) {
      event = cursor_.collective();
      event.communicator = statement.communicator;
    } else if (trace::completes(event.call)) {
      event.completed = std::exchange(open_[statement.slot], {});
      event.call = event.completed.size() > 1 ? trace::Call::waitall : event.call;
    } else {
      event.send = {cursor_.peer(sending), statement.tags[sending],
                    static_cast<std::int64_t>(cursor_.bytes())};
      event.recv = {cursor_.peer(receiving), statement.tags[receiving]};
    }
    event.compute_ns = compute_ns;
    const trace::RequestId request = recorder_.record(event);
    if (event.mode != trace::Mode::blocking) {
      open_[statement.slot].push_back(request);
    }
  }

  const Scripts* scripts_;
  Cursor cursor_;
  trace::Recorder recorder_;
  std::vector<std::vector<trace::RequestId>> open_;
};

}  // namespace

trace::Trace trace_of(const Program& program, trace::RecorderSettings settings) {
  constexpr double bytes_a_call = 12;  // its time and its wait's, held thrice while they are written
  const std::vector<double>& calls = program.totals().site_calls;
  require_memory(bytes_a_call * std::reduce(calls.begin(), calls.end()), "its trace");
  trace::Merger merger;
  for (int rank = 0; rank < program.grid().ranks(); ++rank) {
    merger.add(Transcriber(program, rank, settings).transcribe());
  }
  return std::move(merger).finish();
}

}  // namespace wavescale::predict
