#pragma once

#include <span>
#include <string>
#include <string_view>

#include <wavescale/load/archive.hpp>

namespace wavescale {

/// The one with this name; or else this number, from 0; or else the only one whose name holds the text in any
/// letter case, where work goes before time in MPI and counters. Throws InputError, with the candidates.
std::size_t pick_region(std::span<const std::string> names, std::string_view text);
std::size_t pick_region(const Archive& archive, std::string_view text);

std::vector<std::string> region_names(const Archive& archive);

}  // namespace wavescale
