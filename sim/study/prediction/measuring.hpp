// What recording a predicted program would cost.
#pragma once

#include <wavescale/study/prediction/stage.hpp>

namespace wavescale::prediction {

/// `result` is the target's. Where that pooled regions, two runs on `small` in the folder give the cost of
/// each.
run::MeasuringCost cost_of_measuring(Stage& stage, const run::Result& result, const predict::Grid& small,
                                     const std::filesystem::path& folder);

}  // namespace wavescale::prediction
