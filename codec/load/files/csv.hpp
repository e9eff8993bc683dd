#pragma once

#include <string_view>

#include <wavescale/base/matrix.hpp>

namespace wavescale {

/// A table with a row for each rank, a row for each step, or a row for each cell, as its header says. Throws
/// InputError, naming the line, where the text is not a matrix or could be two different ones.
Matrix parse_csv(std::string_view text);

}  // namespace wavescale
