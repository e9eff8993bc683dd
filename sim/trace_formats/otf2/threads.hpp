#pragma once

#include <wavescale/trace_formats/otf2/archive.hpp>

namespace wavescale::trace_formats::otf2 {

/// Orders the calls of a rank's threads by time. One that overlaps another becomes two, the start of requests
/// and a wait for them, as the probe has it.
std::vector<MpiCall> in_one_sequence(std::vector<MpiCall> calls);

}  // namespace wavescale::trace_formats::otf2
