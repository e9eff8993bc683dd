#include <algorithm>
#include <list>
#include <vector>

#include <wavescale/workloads/goal/schedule.hpp>

namespace wavescale::goal {
namespace {

using Dependents = std::vector<std::uint32_t>;

/// Which operations of one rank may start, and what the others wait for.
class Agenda {
 public:
  explicit Agenda(const std::vector<Operation>& operations) : operations_(&operations) {
    for (const Operation& operation : operations) {
      if (operation.prerequisites == 0) {
        ready_.push_back(static_cast<std::uint32_t>(waiting_.size()));
      }
      waiting_.push_back(operation.prerequisites);
    }
  }

  /// Of those that become ready together, LogGOPSim starts sends, then receives, then computations.
  std::vector<std::uint32_t> take_ready(bool as_loggopsim) {
    const auto kind_of = [&](std::uint32_t index) { return (*operations_)[index].kind; };
    if (!as_loggopsim) {
      std::ranges::sort(ready_, {}, [&](std::uint32_t index) { return std::pair(kind_of(index), index); });
    } else {
      std::ranges::sort(ready_);
      // This very sort, whose order among more than 16 equals changes its times.
      // NOLINTNEXTLINE(modernize-use-ranges)
      std::sort(ready_.begin(), ready_.end(),
                [&](std::uint32_t one, std::uint32_t other) { return kind_of(one) < kind_of(other); });
    }
    return std::exchange(ready_, {});
  }

  bool has_ready() const { return !ready_.empty(); }

  /// The request on whose completion these operations have one prerequisite less. The many sends and receives
  /// that one computation waits for share theirs, so there are few to watch.
  Request& request_before(const Dependents& dependents) {
    if (dependents.empty()) {
      return unwatched_;
    }
    if (gates_.empty() || *gates_.back().dependents != dependents) {
      gates_.emplace_back().dependents = &dependents;
    }
    ++gates_.back().operations;
    return gates_.back().request;
  }

  void release_completed() {
    watched_.clear();
    gates_.remove_if([&](Gate& gate) {
      if (gate.request.active) {
        watched_.push_back(&gate.request);
        return false;
      }
      std::ranges::copy_if(*gate.dependents, std::back_inserter(ready_),
                           [&](std::uint32_t index) { return (waiting_[index] -= gate.operations) == 0; });
      return true;
    });
  }

  std::span<Request* const> watched() const { return watched_; }
  Request& unwatched() { return unwatched_; }

 private:
  struct Gate {
    Request request;
    const Dependents* dependents = nullptr;
    std::uint32_t operations = 0;
  };

  const std::vector<Operation>* operations_;
  std::vector<std::uint32_t> waiting_;
  std::vector<std::uint32_t> ready_;
  std::list<Gate> gates_;
  std::vector<Request*> watched_;
  Request unwatched_;
};

/// GOAL matches by rank and tag alone, whatever size a receive states.
Action action_of(const Operation& operation, std::uint64_t longest_message, double slowdown) {
  return {operation.kind, operation.peer, operation.tag,
          operation.kind == Action::Kind::recv ? longest_message : operation.amount,
          static_cast<double>(operation.amount) * 1e-9 * slowdown};
}

}  // namespace

Task<> execute(Comm& comm, const Schedule& schedule, double slowdown) {
  const std::vector<Operation>& operations = schedule.ranks[static_cast<std::size_t>(comm.rank())];
  Agenda agenda(operations);
  while (agenda.has_ready() || !agenda.watched().empty()) {
    if (!agenda.has_ready()) {
      co_await comm.wait_some(agenda.watched());
    }
    for (const std::uint32_t index : agenda.take_ready(schedule.sorts_as_loggopsim)) {
      const Operation& operation = operations[index];
      Request& finished = agenda.request_before(operation.after_end);
      Request& started =
          operation.after_start.empty() ? finished : agenda.request_before(operation.after_start);
      co_await comm.enqueue(action_of(operation, schedule.longest_message, slowdown), started, finished);
    }
    agenda.release_completed();
  }
  co_await comm.wait(agenda.unwatched());
}

}  // namespace wavescale::goal
