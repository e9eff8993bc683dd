#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <wavescale/load/tile/enc_steering.hpp>
#include <wavescale/load/tile/portable_math.hpp>

namespace wavescale::tile_codec {
namespace {

/// The share of the budget that is left for chance, and the miss that is worth the bytes of a change.
constexpr double margin = 0.004;

/// Of an even share of the budget, what stays for each diagonal to come, however little the plan gives it.
/// With nothing left, they would have to be coded exactly, in a hundred times the bytes.
constexpr double least_reserve = 0.15;

}  // namespace

void QuantumSearch::learn(double used) {
  const Try now{next_, std::clamp(used, 1e-6, 1e6)};
  const bool bracketed = (used <= 1 ? too_coarse_ : fits_).used > 0;
  (used <= 1 ? fits_ : too_coarse_) = now;
  // A secant in logarithms. Its first slope is that of uniform errors.
  const double run = last_.used > 0 ? soft_log2(now.quantum) - soft_log2(last_.quantum) : 0;
  const double slope =
      run == 0 ? 2 : std::clamp((soft_log2(now.used) - soft_log2(last_.used)) / run, 0.1, 4.0);
  next_ *= soft_exp2(std::clamp((soft_log2(1 - slack_ / 2) - soft_log2(now.used)) / slope, -2.0, 2.0));
  if (bracketed && (next_ <= fits_.quantum || next_ >= too_coarse_.quantum)) {
    next_ = fits_.quantum / 2 + too_coarse_.quantum / 2;
  }
  last_ = now;
}

ErrorLaw ErrorLaw::measured(double quantum, double mean_square) {
  const double of_uniform = 12 * mean_square / (quantum * quantum);
  return {quantum, std::clamp(2 * std::sqrt(of_uniform), 0.7, 2.0)};
}

double ErrorLaw::growth(double other_quantum) const {
  return soft_pow(other_quantum / quantum, exponent);
}

std::int32_t ErrorLaw::quantum_for(double growth, std::int32_t most) const {
  const double factor = std::clamp(soft_pow(std::clamp(growth, 1e-6, 1e6), 1 / exponent), 0.125, 3.0);
  return static_cast<std::int32_t>(std::clamp<double>(quantum * factor, 1, most));
}

Steering::Steering(double budget, std::vector<double> plan, ErrorLaw law, std::int32_t most_quantum)
    : budget_(budget),
      plan_(std::move(plan)),
      law_(law),
      most_quantum_(most_quantum),
      plan_left_(std::accumulate(plan_.begin(), plan_.end(), 0.0)) {
  aim();
}

bool Steering::accept(double error) {
  const double plan_after = std::max(plan_left_ - plan_[diagonal_], 0.0);
  const double left = budget_ - spent_;
  // Half of their part of what is left stays for the diagonals to come.
  const double planned = plan_left_ > 0 ? 0.5 * left * plan_after / plan_left_ : 0;
  const double to_come = 1 - static_cast<double>(diagonal_ + 1) / static_cast<double>(plan_.size());
  const double least = least_reserve * budget_ * to_come;
  if (error > left - std::max(planned, least) && quantum_ > 1) {
    quantum_ = std::max(1, static_cast<std::int32_t>(0.75 * quantum_));
    growth_ = law_.growth(quantum_);
    // After a spike it aims anew. Down to its reserve, that would only be refused again at every diagonal.
    next_aim_ = planned > least ? plan_left_ : next_aim_;
    return false;
  }
  spent_ += error;
  expected_ += plan_[diagonal_++] * growth_;
  plan_left_ = plan_after;
  if (plan_left_ < next_aim_) {
    aim();
  }
  return true;
}

void Steering::aim() {
  next_aim_ = 0.75 * plan_left_;
  const double trust = 0.25 * budget_;
  const double ahead = plan_left_ * (spent_ + trust) / (expected_ + trust);
  const double left = budget_ - spent_;
  const double wanted = std::max(left - margin * budget_, left / 2);
  const bool on_course = quantum_ > 0 && std::abs(ahead * growth_ - wanted) < margin * budget_;
  if (!on_course) {
    // Upwards it takes errors for uniform, since they can leap where the law has them grow slowly.
    const ErrorLaw law = wanted > ahead ? ErrorLaw{law_.quantum} : law_;
    quantum_ = law.quantum_for(ahead > 0 ? wanted / ahead : 1, most_quantum_);
    growth_ = law_.growth(quantum_);
  }
}

}  // namespace wavescale::tile_codec
