#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <wavescale/analysis/intervals/power_law.hpp>

namespace wavescale::intervals {

inline constexpr std::string_view sorted_note =
    "the values are sorted, so memory, periodicity and Fano factors mean nothing";

struct Values {
  std::vector<double> numbers;
  /// What was left out, and what the reader should know.
  std::vector<std::string> notes;
};

/// One column or one row of a text table or a .npy file; of several columns, the one with that name or that
/// number, from 1. Throws InputError, with the line, for a number that cannot be an interval.
Values read_values(const std::filesystem::path& file, const std::optional<std::string>& column,
                   Support support);

}  // namespace wavescale::intervals
