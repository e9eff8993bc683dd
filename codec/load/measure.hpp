#pragma once

#include <cstdint>

#include <wavescale/load/archive.hpp>

namespace wavescale {

/// How far a decoded region lies from the exact one, over its finite cells. Where the range is 0, the two
/// fractions of it are 0 without error and infinite with any.
struct ErrorFigures {
  double nrmse = 0;
  double max_error = 0;  ///< As a fraction of the range.
  double abs_error = 0;
  double rel_error = 0;
  /// Cells of any kind whose bits differ.
  std::uint64_t changed_cells = 0;
  /// Cells that differ and are not finite on one side. No bound allows any.
  std::uint64_t changed_non_finite = 0;

  bool meets(const Bound& bound) const;
};

/// Decodes the region a few bands at a time. `threads` 0 means one for each core. Throws InputError if the
/// shapes differ. `also` sees the decoded rows.
ErrorFigures measure_error(const Archive& archive, std::size_t region, MatrixView exact, unsigned threads = 0,
                           const Archive::RowSink& also = {});

}  // namespace wavescale
