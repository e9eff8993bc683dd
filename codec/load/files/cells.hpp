// Separated text as lines, cells and numbers.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace wavescale::cells {

using Fields = std::vector<std::string_view>;

inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();
inline constexpr std::string_view digits = "0123456789";
inline constexpr auto nowhere = std::string_view::npos;

struct Line {
  std::string_view text;
  /// From 1.
  std::size_t number = 0;

  bool is_comment() const;
};

/// Those with more than separators.
std::vector<Line> filled_lines(std::string_view text);

/// A space stands for any run of white space.
char separator_of(std::string_view row);

/// Trimmed, and without their quotes.
Fields fields_of(std::string_view line, char separator);

/// Reads cells, and watches that the file keeps to one meaning of the comma and the point.
class NumberReader {
 public:
  /// `missing` for an empty cell and for words such as NA.
  std::optional<double> read(std::string_view cell, std::size_t line);
  /// After the last cell. Throws InputError.
  void check_commas() const;

 private:
  Line with_point_;
  Line with_comma_;
  bool comma_is_decimal_ = false;
};

bool is_number(std::string_view cell);
bool is_filled_number(std::string_view cell);
/// A row of values with a mistake in it must be reported, and not pass for a header or a title.
bool starts_like_number(std::string_view cell);
bool is_text(std::string_view cell);

}  // namespace wavescale::cells
