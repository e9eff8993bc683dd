#pragma once

#include <wavescale/report/load/subject.hpp>
#include <wavescale/report/report.hpp>

namespace wavescale::report {

Report load_report(const Subject& subject, const ReportOptions& options);

}  // namespace wavescale::report
