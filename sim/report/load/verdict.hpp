// A diagnosis in words: the whole program first, and then its causes.
#pragma once

#include <wavescale/report/load/subject.hpp>

namespace wavescale::report {

struct Verdict {
  std::string headline;
  std::vector<std::string> sentences;
};

/// `worst` is the analysis of the first cause's region with every step, if that is at hand.
Verdict verdict_of(const Subject& subject, const diagnosis::Findings& findings,
                   const analysis::RegionAnalysis* worst = nullptr);

/// Such as "rank 3", "ranks 0–7, 9" or "changing ranks".
std::string ranks_of(const diagnosis::Cause& cause);
/// Such as "late senders".
std::string_view words_for(diagnosis::WaitKind kind);

}  // namespace wavescale::report
