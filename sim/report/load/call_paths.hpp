// Where in a recorded program a region lies.
#pragma once

#include <wavescale/report/load/subject.hpp>

namespace wavescale::report {

/// Short enough for a headline. Long functions lose their start, and files and lines stay.
std::string short_name(std::string_view region);

/// Its call paths, and what its name leaves unsaid. None unless the probe found the region by its calls.
std::optional<Table> call_paths_of(const Subject& subject, std::string_view region);

/// Whether the probe found calls in the program, and the line of none.
bool lacks_lines(const probe::Recording& recording);

}  // namespace wavescale::report
