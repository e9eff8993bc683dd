#include <wavescale/load/tile/enc_trials.hpp>
#include <wavescale/load/tile/smooth.hpp>

namespace wavescale::tile_codec {

Bytes TrialResult::packed() const {
  ByteWriter out;
  out.put(budget);
  out.put(smooth_forecast);
  out.put_raw(stream);
  return out.take();
}

TrialResult TrialSchedule::result_of(Trial trial) const {
  ByteReader in(results_[static_cast<std::size_t>(trial)]);
  return {in.get<double>(), in.get<double>(), in.rest()};
}

bool TrialSchedule::runs(Trial trial, Bytes& best) const {
  if (results_.empty()) {
    return only_.value_or(trial) == trial;
  }
  if (const ByteView found = result_of(trial).stream;
      !found.empty() && (best.empty() || found.size() < best.size())) {
    best.assign(found.begin(), found.end());
  }
  return false;
}

bool TrialSchedule::runs_smooth(double budget, Bytes& best) const {
  if (results_.empty()) {
    return runs(Trial::smooth, best);
  }
  const TrialResult result = result_of(Trial::smooth);
  const auto may_beat = [&](std::size_t bytes) {
    return smooth_may_win(result.smooth_forecast, bytes, cells_);
  };
  return result.budget != budget ||
         (may_beat(best.size()) && (!may_beat(guessed_rival()) || runs(Trial::smooth, best)));
}

double TrialSchedule::smooth_budget(double own) const {
  return results_.empty() ? own : result_of(Trial::predictive).budget;
}

}  // namespace wavescale::tile_codec
