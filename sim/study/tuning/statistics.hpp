// NaN stands for a figure that does not exist, such as the interval of one value.
#pragma once

#include <span>

namespace wavescale::tuning {

/// Of the values that are not NaN.
double mean_of(std::span<const double> values);

/// Half the width of Student's 95% confidence interval for that mean.
double confidence_of(std::span<const double> values);

/// Spearman's. Values within a millionth of each other tie, and share their mean rank.
double rank_correlation(std::span<const double> left, std::span<const double> right);

}  // namespace wavescale::tuning
