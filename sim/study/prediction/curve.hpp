// A prediction's curve: its ranges, its efficiencies, and what stops the scaling.
#pragma once

#include <wavescale/study/prediction/stage.hpp>

namespace wavescale::prediction {

/// Those below the target on which to predict too: the recordings', and then about four times apart.
std::vector<predict::Grid> grids_below(const predict::Model& model, const predict::Grid& target);

/// Fills in the curve, the answer, the limit and the recordings' efficiencies. The outcomes are in order of
/// their ranks, and `steps` are those of the recordings' times.
void describe_curve(const predict::Predicted& target, std::span<const Outcome> outcomes,
                    std::span<const std::uint32_t> steps, run::Prediction& prediction);

}  // namespace wavescale::prediction
