// What a region's values and its extremes are called. A rank with much time in MPI waits, and delays nobody.
#pragma once

#include <string_view>

#include <wavescale/analysis/summary.hpp>

namespace wavescale::report {

struct Wording {
  /// Of one cell.
  std::string_view value;
  /// The rank with the largest total, and the one with a step's largest value.
  std::string_view top_rank;
  std::string_view top_of_step;
  /// The first of those, after "the".
  std::string_view top;
  /// A rank with half of the top rank's excess.
  std::string_view high;
  /// A step's maximum less its mean.
  std::string_view excess;
  /// Formats of the sum of the maxima, the sum of the means, and the share between them.
  std::string_view how_much;
  /// Of a step's top rank, after a word of doubt or none.
  std::string_view in_step;
  /// Of the excess of a step, or of the region.
  std::string_view loses;
};

inline const Wording& wording_of(std::string_view region) {
  static constexpr Wording work{
      "load",
      "busiest rank",
      "slowest rank",
      "busiest",
      "heavy",
      "lost",
      "The slowest rank of each step takes {} in all, where an even share would take {}: {} is lost.",
      "{}waiting for rank {}",
      "loses {}"};
  static constexpr Wording counter{
      "count",
      "top rank",
      "top rank",
      "highest",
      "high",
      "excess",
      "The largest count of each step comes to {} in all, and the mean to {}: {} of it is excess.",
      "where rank {1} {0}counts most",
      "has an excess of {}"};
  static constexpr Wording mpi{
      "wait",
      "longest waiter",
      "longest waiter",
      "longest waiter",
      "waits long",
      "excess",
      "The longest wait of each step comes to {} in all, and the mean to {}: {} of it is excess.",
      "where rank {1} {0}waits longest",
      "has an excess of {}"};
  const analysis::RegionKind kind = analysis::kind_of(region);
  if (kind == analysis::RegionKind::work) {
    return work;
  }
  return kind == analysis::RegionKind::counter ? counter : mpi;
}

}  // namespace wavescale::report
