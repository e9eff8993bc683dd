#pragma once

#include <string>

#include <wavescale/base/files.hpp>
#include <wavescale/base/matrix.hpp>

namespace wavescale {

/// Reads real numbers of any type, byte order and layout. One dimension is one step. Throws InputError.
Matrix read_npy(const File& file);

/// What precedes float64 values that follow each other rank after rank.
std::string npy_header(std::size_t ranks, std::size_t steps);

}  // namespace wavescale
