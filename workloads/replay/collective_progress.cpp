#include <algorithm>

#include <wavescale/workloads/replay/collective_progress.hpp>

namespace wavescale::replay {

Task<> CollectiveProgress::advance(Request* all_at_once) {
  for (; !done(); resume()) {
    for (const Step& step : steps_) {
      Request* const request = all_at_once != nullptr ? all_at_once : step.request;
      if (step.kind == Step::Kind::send) {
        co_await world_->isend(step.peer, tag_, Outgoing::sized(step.bytes), *request);
      } else if (step.kind == Step::Kind::recv) {
        co_await world_->irecv(step.peer, tag_, Incoming::sized(step.bytes), *request);
      } else if (step.kind == Step::Kind::compute) {
        co_await world_->compute(step.seconds);
      } else {
        co_await world_->offload(step.collective, step.bytes);
      }
    }
    steps_.clear();
    if (!awaited_.empty() && std::ranges::all_of(awaited_, &Request::active)) {
      co_return;
    }
  }
  task_.result();
}

}  // namespace wavescale::replay
