// The evidence for a diagnosis.
#pragma once

#include <wavescale/report/load/subject.hpp>

namespace wavescale::report {

/// Those for which there is something to show: the causes, the waits, and the critical path.
std::vector<Section> evidence_of(const Subject& subject, const diagnosis::Findings& findings);

}  // namespace wavescale::report
