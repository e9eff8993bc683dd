// What the pages about load use of the diagnosis.
#pragma once

#include <wavescale/analysis/summary.hpp>
#include <wavescale/report/entries.hpp>
#include <wavescale/study/diagnosis/diagnosis.hpp>

namespace wavescale::report {

using analysis::kind_of, analysis::RegionKind;
using diagnosis::Origin, diagnosis::read_subject, diagnosis::Subject, diagnosis::subject_of;

}  // namespace wavescale::report
