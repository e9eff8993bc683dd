// Any data give a fit. These tests tell whether to believe it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <wavescale/analysis/intervals/power_law.hpp>
#include <wavescale/fields/fields.hpp>

namespace wavescale::intervals {

struct Bootstrap {
  /// The share of the replicates that lie as far from their own fits as the data do from theirs.
  double p = 0;
  /// The standard deviation of their exponents, which includes the uncertainty of xmin.
  double alpha_deviation = 0;
};

/// Each replicate is drawn from the data below xmin and from the law above it, and fitted anew. The result
/// does not depend on the number of threads.
Bootstrap bootstrap(const Sample& sample, const TailFit& fit, std::size_t replicates, std::uint64_t seed);

/// Vuong's test of the power law against another law, fitted to the same tail.
struct Comparison {
  double log_ratio = 0;
  double normalised = 0;
  double p = 1;

  Fields fields() {
    return {{"log_ratio", log_ratio, "Of the likelihoods; positive favours the power law"},
            {"normalised", normalised, "The same in standard deviations"},
            {"p", p, "The chance of so large a ratio, of either sign, if neither law is better"}};
  }
};

Comparison against_exponential(const Sample& sample, const TailFit& fit);
/// A power law is a limit of lognormals. Where that limit is the best of them, the ratio is 0.
Comparison against_lognormal(const Sample& sample, const TailFit& fit);

struct Evidence {
  Comparison lognormal;
  Comparison exponential;
  /// From xmin to the largest value.
  double decades = 0;
  std::optional<Bootstrap> bootstrap;
};

/// Without replicates there is no bootstrap.
Evidence weigh(const Sample& sample, const TailFit& fit, std::size_t replicates, std::uint64_t seed);

struct Verdict {
  /// "plausible", "not supported", "too few" or "untested".
  std::string word;
  std::string sentence;
};

/// To two digits, such as "p = 0.00027".
std::string show_p(double p);

Verdict judge(const TailFit& fit, const Evidence& evidence);
Verdict judge_unfitted(const Sample& sample);

}  // namespace wavescale::intervals
