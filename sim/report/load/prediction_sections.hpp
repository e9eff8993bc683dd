#pragma once

#include <wavescale/report/page.hpp>
#include <wavescale/run/result.hpp>

namespace wavescale::report {

/// Such as "From the other recordings it predicts the one of 64 ranks 3% too slow, ...".
std::string tell_check(const run::HeldOut& check);

/// The top of the page of a result that has a prediction.
Page page_of_prediction(const run::Result& result);

}  // namespace wavescale::report
