// What several commands print.
#pragma once

#include <string>
#include <vector>

#include <wavescale/options/json_text.hpp>

namespace wavescale::report {
struct Page;
}

namespace wavescale::cli {

/// Numbers that are not finite become null.
void print_json(const Json& json);

/// On standard error, after all that has been printed.
void print_notes(const std::vector<std::string>& notes, std::string_view kind = "note");

/// A page's headline, and the sentences under it.
void print_finding(const report::Page& page);

/// The `efficiency` of a run or a replay.
void print_efficiency(const Json& efficiency);

/// The figures of a run's result.
void print_run(const Json& result);

}  // namespace wavescale::cli
