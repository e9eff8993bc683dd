#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <wavescale/base/matrix.hpp>

namespace wavescale {

/// The numbers in separated text, before anything is made of their meaning.
struct Table {
  /// The header's cells, trimmed and in lower case. Empty without a header.
  std::vector<std::string> names;
  /// NaN where a cell is empty or says that it is missing.
  Matrix cells;
  /// For each column, whether it holds only text, such as host names. Its cells are then NaN.
  std::vector<bool> is_text;
  /// Each row's line in the text, from 1.
  std::vector<std::size_t> lines;
};

/// Loads do not count 0, 1, 2, ... this far by chance.
inline constexpr std::size_t suspicious_count = 8;

enum class Axis : std::uint8_t { none, rank, step };

/// The axis that a header cell in lower case names, such as "rank" or "iteration".
Axis axis_named(std::string_view name);

/// Finds the separator and the header, and skips titles, comments and empty rows. Throws InputError.
Table parse_table(std::string_view text);

}  // namespace wavescale
