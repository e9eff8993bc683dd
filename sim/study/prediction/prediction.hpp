// A run of the workload "predict", with its check, its curve and its cost:
//
//     run::Request request = run::read_request(config, "", run::with_simgrid);
//     const run::Result result = predict(request, folder, /*writes_trace=*/false);
//     fmt::print("{} to {} s\n", result.prediction->answer.low_s, result.prediction->answer.high_s);
#pragma once

#include <wavescale/run/simulation.hpp>

namespace wavescale::prediction {

/// Writes a run's files in the folder. `checked` is told the check as soon as that is done. Throws
/// InputError.
run::Result predict(run::Request& request, const std::filesystem::path& folder, bool writes_trace,
                    const std::function<void(const run::HeldOut&)>& checked = {});

}  // namespace wavescale::prediction
