#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include <boost/math/tools/minima.hpp>
#include <fmt/core.h>

#include <wavescale/analysis/intervals/evidence.hpp>
#include <wavescale/analysis/intervals/moments.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/load/threads.hpp>

namespace wavescale::intervals {
namespace {

// Clauset, Shalizi and Newman's thresholds.
constexpr double significance = 0.1;
constexpr std::size_t least_telling_tail = 50;

/// The largest whole number that the law reaches with at least this chance.
double discrete_quantile(const TailLaw& law, double chance) {
  constexpr double exact_from = 1e7;  // where the integral from x - 1/2 is the sum, to a double's precision
  const double scaled = chance * (law.alpha - 1) * law.norm / law.xmin;
  double value = std::max(law.xmin, std::floor(0.5 + law.xmin * std::pow(scaled, 1 / (1 - law.alpha))));
  while (value < exact_from && value > law.xmin && law.survival(value) < chance) {
    value -= 1;
  }
  while (value < exact_from && law.survival(value + 1) >= chance) {
    value += 1;
  }
  return value;
}

/// In rising order, from the spacings of sorted exponential draws, which spares a sort.
void draw_tail(const TailLaw& law, std::size_t count, Random& random, std::vector<double>& values) {
  constexpr double largest = 1e300;
  double depth = 0;
  double value = law.xmin;
  double chance_of_more = law.survival(value + 1);
  for (std::size_t left = count; left > 0; --left) {
    depth += random.exponential() / static_cast<double>(left);
    if (law.support == Support::continuous) {
      value = law.xmin * std::exp(depth / (law.alpha - 1));
    } else if (const double chance = std::exp(-depth); chance <= chance_of_more) {
      value = discrete_quantile(law, chance);
      chance_of_more = law.survival(value + 1);
    }
    values.push_back(std::min(value, largest));
  }
}

Sample replicate_of(const Sample& sample, const TailFit& fit, Random random) {
  const std::size_t body = sample.size() - fit.tail;
  std::vector<std::uint32_t> drawn(body + 1);  // the last counts the tail's
  for (std::size_t draw = 0; draw < sample.size(); ++draw) {
    ++drawn[std::min<std::size_t>(random.below(sample.size()), body)];
  }
  std::vector<double> values;
  values.reserve(sample.size());
  for (std::size_t index = 0, place = 0; index < fit.first; ++index) {
    for (std::size_t copy = 0; copy < sample.copies(index); ++copy) {
      values.insert(values.end(), drawn[place++], sample.values[index]);
    }
  }
  draw_tail(fit, drawn.back(), random, values);
  return {std::move(values), sample.support};
}

template <typename Function>
double tail_mean(const Sample& sample, const TailFit& fit, const Function& function) {
  double sum = 0;
  for (std::size_t index = fit.first; index < sample.values.size(); ++index) {
    sum += static_cast<double>(sample.copies(index)) * function(sample.values[index]);
  }
  return sum / static_cast<double>(fit.tail);
}

Comparison compare(const Sample& sample, const TailFit& fit, const std::function<double(double)>& rival) {
  const auto lead = [&](double x) { return fit.log_density(x) - rival(x); };
  const double mean = tail_mean(sample, fit, lead);
  const double variance = tail_mean(sample, fit, [&](double x) { return std::pow(lead(x) - mean, 2); });
  const auto count = static_cast<double>(fit.tail);
  const double normalised = variance > 0 ? mean * std::sqrt(count / variance) : 0;
  return {mean * count, normalised, std::erfc(std::abs(normalised) / std::numbers::sqrt2)};
}

/// Of the normal density over the normal upper tail.
double log_hazard(double z) {
  if (z > 30) {
    return std::log(z + 1 / z - 2 / std::pow(z, 3) + 10 / std::pow(z, 5));
  }
  return -z * z / 2 - std::log(std::sqrt(std::numbers::pi / 2) * std::erfc(z / std::numbers::sqrt2));
}

/// From xmin on, where cut + slope * ln(x / xmin) is a standard normal variable. A discrete one has this
/// density at whole numbers.
struct Lognormal {
  Lognormal(const TailLaw& tail, double cut_at, double per_log) : cut(cut_at), slope(per_log) {
    const int summed = tail.support == Support::discrete ? 256 : 0;
    const double peak = cut < 0 ? cut * cut / 2 : 0;
    const double rest_from = summed > 0 ? std::log1p((summed - 0.5) / tail.xmin) : 0;
    double sum = std::exp(exponent(rest_from, rest_from * rest_from) + rest_from - peak -
                          log_hazard(cut + slope * rest_from)) *
                 tail.xmin / slope;
    for (int step = 0; step < summed; ++step) {
      const double log = std::log1p(step / tail.xmin);
      sum += std::exp(exponent(log, log * log) - peak);
    }
    log_norm = peak + std::log(std::max(sum, 1e-300));
  }

  /// Linear in ln(x / xmin) and its square, so their means give the mean.
  double log_density(double log, double square) const { return exponent(log, square) - log_norm; }
  double exponent(double log, double square) const { return -log - slope * (cut * log + slope * square / 2); }

  double cut;
  double slope;
  double log_norm = 0;
};

}  // namespace

Bootstrap bootstrap(const Sample& sample, const TailFit& fit, std::size_t replicates, std::uint64_t seed) {
  std::vector<std::optional<TailFit>> fits(replicates);
  parallel_for(replicates, 0, [&](std::size_t index) {
    fits[index] = fit_tail(replicate_of(sample, fit, Random(seed, index)));
  });
  Moments alphas;
  double as_far = 0;
  for (const std::optional<TailFit>& other : fits) {
    as_far += !other || other->distance >= fit.distance ? 1 : 0;
    if (other) {
      alphas.add(other->alpha);
    }
  }
  return {as_far / static_cast<double>(replicates), alphas.deviation()};
}

Comparison against_exponential(const Sample& sample, const TailFit& fit) {
  const double excess = tail_mean(sample, fit, [&](double x) { return x - fit.xmin; });
  const bool discrete = sample.support == Support::discrete;
  const double rate = discrete ? std::log1p(1 / excess) : 1 / excess;
  const double log_norm = discrete ? std::log1p(excess) : std::log(excess);
  return compare(sample, fit, [&](double x) { return -rate * (x - fit.xmin) - log_norm; });
}

Comparison against_lognormal(const Sample& sample, const TailFit& fit) {
  using boost::math::tools::brent_find_minima;
  constexpr int bits = 24;
  const auto log_of = [&](double x) { return std::log(x / fit.xmin); };
  const double mean = tail_mean(sample, fit, log_of);
  const double square = tail_mean(sample, fit, [&](double x) { return std::pow(log_of(x), 2); });
  const auto best_with = [&](double cut) {
    // A continuous law's best slope solves a quadratic, and a discrete one's is near that.
    const double slope = 2 / (cut * mean + std::sqrt(cut * cut * mean * mean + 4 * square));
    const auto law_at = [&](double shift) { return Lognormal(fit, cut, slope * std::exp(shift)); };
    const auto cost = [&](double shift) { return -law_at(shift).log_density(mean, square); };
    return law_at(sample.support == Support::discrete ? brent_find_minima(cost, -4.0, 1.0, bits).first : 0);
  };
  const auto cost = [&](double angle) { return -best_with(std::sinh(angle)).log_density(mean, square); };
  const Lognormal rival = best_with(std::sinh(brent_find_minima(cost, -4.0, 7.0, bits).first));
  const Comparison result =
      compare(sample, fit, [&](double x) { return rival.log_density(log_of(x), std::pow(log_of(x), 2)); });
  return result.log_ratio < 0 ? result : Comparison();
}

Evidence weigh(const Sample& sample, const TailFit& fit, std::size_t replicates, std::uint64_t seed) {
  return {against_lognormal(sample, fit), against_exponential(sample, fit),
          std::log10(sample.values.back() / fit.xmin),
          replicates > 0 ? std::optional(bootstrap(sample, fit, replicates, seed)) : std::nullopt};
}

std::string show_p(double p) {
  constexpr double least = 1e-300;
  return p < least ? fmt::format("p < {}", least) : fmt::format("p = {:#.2g}", p);
}

Verdict judge(const TailFit& fit, const Evidence& evidence) {
  const auto unsupported = [](const std::string& reason) {
    return Verdict{"not supported", fmt::format("A power law is not supported: {}", reason)};
  };
  if (fit.tail < least_telling_tail) {
    return {"too few", fmt::format("Too few events to tell: the best tail has {} values, and a test needs {}",
                                   fit.tail, least_telling_tail)};
  }
  if (evidence.bootstrap && evidence.bootstrap->p <= significance) {
    return unsupported(fmt::format(
        "even the best tail lies too far from one ({})",
        evidence.bootstrap->p > 0 ? show_p(evidence.bootstrap->p) : "p = 0: no replicate lies as far"));
  }
  for (const auto& [name, rival] :
       {std::pair("an exponential", evidence.exponential), {"a lognormal", evidence.lognormal}}) {
    if (rival.log_ratio < 0 && rival.p < significance) {
      return unsupported(fmt::format("{} fits the tail better ({})", name, show_p(rival.p)));
    }
  }
  if (evidence.decades < 1) {
    return unsupported(
        fmt::format("the best tail spans only a factor of {:.3g}, and any law is straight over so little",
                    std::pow(10, evidence.decades)));
  }
  if (!evidence.bootstrap) {
    return {"untested",
            fmt::format("The best power law has exponent {:.2f}; without the bootstrap it is untested",
                        fit.alpha)};
  }
  return {"plausible",
          fmt::format("A power-law tail with exponent {:.2f} is plausible ({}){}", fit.alpha,
                      show_p(evidence.bootstrap->p),
                      evidence.exponential.p < significance ? "" : ", but so is an exponential")};
}

Verdict judge_unfitted(const Sample& sample) {
  if (sample.size() < least_telling_tail) {
    return {"too few", fmt::format("Too few events to tell: a test needs {} intervals above zero, and has {}",
                                   least_telling_tail, sample.size())};
  }
  return {"not supported", "A power law is not supported: all intervals above zero are equal"};
}

}  // namespace wavescale::intervals
