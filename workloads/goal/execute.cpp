#include <algorithm>
#include <vector>

#include <wavescale/workloads/goal/schedule.hpp>

namespace wavescale::goal {
namespace {

/// Which operations of one rank may start, and which are under way with others waiting for them.
class Agenda {
 public:
  explicit Agenda(const std::vector<Operation>& operations)
      : operations_(&operations), requests_(operations.size()) {
    for (const Operation& operation : operations) {
      if (operation.prerequisites == 0) {
        ready_.push_back(static_cast<std::uint32_t>(waiting_.size()));
      }
      waiting_.push_back(operation.prerequisites);
    }
    order_batch(0);
  }

  bool has_ready() const { return next_ < ready_.size(); }
  std::uint32_t take() { return ready_[next_++]; }
  std::span<Request* const> watched() const { return watched_; }
  Request& unwatched() { return unwatched_; }

  Request& request_for(std::uint32_t index) {
    return (*operations_)[index].after_end.empty() ? unwatched_ : *watched_.emplace_back(&requests_[index]);
  }

  void release(const std::vector<std::uint32_t>& dependents) {
    const std::size_t first = ready_.size();
    std::ranges::copy_if(dependents, std::back_inserter(ready_),
                         [&](auto index) { return --waiting_[index] == 0; });
    order_batch(first);
  }

  void release_completed() {
    std::erase_if(watched_, [&](const Request* request) {
      if (!request->active) {
        release((*operations_)[static_cast<std::size_t>(request - requests_.data())].after_end);
      }
      return !request->active;
    });
  }

 private:
  /// Of those that become ready together, LogGOPSim starts sends, then receives, then computations.
  void order_batch(std::size_t first) {
    std::ranges::sort(std::span(ready_).subspan(first), {},
                      [&](std::uint32_t index) { return std::pair((*operations_)[index].kind, index); });
  }

  const std::vector<Operation>* operations_;
  std::vector<Request> requests_;
  std::vector<std::uint32_t> waiting_;
  std::vector<std::uint32_t> ready_;
  std::size_t next_ = 0;
  std::vector<Request*> watched_;
  Request unwatched_;
};

}  // namespace

Task<> execute(Comm& comm, const Schedule& schedule) {
  const std::vector<Operation>& operations = schedule.ranks[static_cast<std::size_t>(comm.rank())];
  Agenda agenda(operations);
  while (agenda.has_ready() || !agenda.watched().empty()) {
    if (!agenda.has_ready()) {
      co_await comm.wait_some(agenda.watched());
      agenda.release_completed();
      continue;
    }
    const std::uint32_t index = agenda.take();
    const Operation& operation = operations[index];
    if (operation.kind == Operation::Kind::send) {
      co_await comm.isend(operation.peer, operation.tag, Outgoing::sized(operation.amount),
                          agenda.request_for(index));
    } else if (operation.kind == Operation::Kind::recv) {
      // GOAL matches by rank and tag alone, whatever size the receive states.
      co_await comm.irecv(operation.peer, operation.tag, Incoming::sized(schedule.longest_message),
                          agenda.request_for(index));
    } else {
      co_await comm.compute(static_cast<double>(operation.amount) * 1e-9);
      agenda.release(operation.after_end);
    }
    agenda.release(operation.after_start);
    if (!agenda.watched().empty()) {
      co_await comm.test_some(agenda.watched());
      agenda.release_completed();
    }
  }
  co_await comm.wait(agenda.unwatched());
}

}  // namespace wavescale::goal
