// Where measured jobs ran, which their output does not say.
#pragma once

#include <wavescale/study/calibration/measurements.hpp>

namespace wavescale::calibration {

/// From a table with a row for each node of each job, in order of rank: the job's `nodes` and perhaps its
/// `ranks_per_node`, and the `node`. Throws InputError.
void allocate_nodes(Measurements& measurements, const std::filesystem::path& table);

/// Gives a shape such as "8x8x16" to the jobs with that many nodes. Throws InputError.
void allocate_shape(Measurements& measurements, std::string_view shape);

}  // namespace wavescale::calibration
