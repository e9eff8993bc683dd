#pragma once

#include <wavescale/probe/samples.hpp>
#include <wavescale/study/diagnosis/findings.hpp>

namespace wavescale::diagnosis {

/// Fills in where the cause's slow ranks compute more than the others. Where the slow ranks change, it is
/// where the region's long visits do.
void name_functions(const probe::Samples& samples, Cause& cause);

}  // namespace wavescale::diagnosis
