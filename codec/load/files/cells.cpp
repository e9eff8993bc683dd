#include <algorithm>
#include <array>
#include <cmath>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/files/cells.hpp>

namespace wavescale::cells {
namespace {

/// Where the letter first stands outside quotes.
std::size_t find_unquoted(std::string_view text, char letter) {
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    quoted = quoted != (text[at] == '"');
    if (!quoted && text[at] == letter) {
      return at;
    }
  }
  return nowhere;
}

}  // namespace

/// A spreadsheet's errors, such as #DIV/0!, are cells.
bool Line::is_comment() const {
  const std::string_view word = trim(text).substr(0, trim(text).find_first_of(" \t,;|"));
  return word.starts_with('#') && word != "#N/A" && !word.ends_with('!') && !word.ends_with('?');
}

std::vector<Line> filled_lines(std::string_view text) {
  std::vector<Line> lines;
  std::size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (line.find_first_not_of(" \t\r,;|\"") != nowhere) {
      lines.push_back({line, number});
    }
  }
  return lines;
}

/// A comma comes late because beside any of the others it is a decimal comma.
char separator_of(std::string_view row) {
  for (const char separator : {';', '|', '\t', ','}) {
    if (find_unquoted(row, separator) != nowhere && (separator != '\t' || row.find(",\t") == nowhere)) {
      return separator;
    }
  }
  return ' ';
}

Fields fields_of(std::string_view line, char separator) {
  Fields fields;
  for (std::size_t end = 0; end != nowhere; line.remove_prefix(std::min(end, line.size() - 1) + 1)) {
    line = separator == ' ' ? trim(line) : line;
    end = find_unquoted(line, separator);
    std::string_view field = trim(line.substr(0, end));
    if (field.size() >= 2 && field.starts_with('"') && field.ends_with('"')) {
      field = trim(field.substr(1, field.size() - 2));
    }
    fields.push_back(field);
  }
  return fields;
}

std::optional<double> NumberReader::read(std::string_view cell, std::size_t line) {
  cell.remove_prefix(cell.starts_with('+') ? 1 : 0);
  if (const auto number = parse_number<double>(cell)) {
    if (with_point_.number == 0 && cell.find('.') != nowhere) {
      with_point_ = {cell, line};
    }
    return number;
  }
  if (const std::size_t comma = cell.find(','); comma != nowhere) {
    std::string pointed(cell);
    pointed[comma] = '.';
    const auto number = parse_number<double>(pointed);
    if (number) {
      with_comma_ = with_comma_.number == 0 ? Line{cell, line} : with_comma_;
      comma_is_decimal_ |= cell.size() - comma != 4 || std::abs(*number) < 1 || std::abs(*number) >= 1000;
    }
    return number;
  }
  constexpr std::array<std::string_view, 6> gaps{"", "na", "n/a", "#n/a", "null", "none"};
  return std::ranges::count(gaps, lower_case(cell)) > 0 ? std::optional(missing) : std::nullopt;
}

void NumberReader::check_commas() const {
  if (with_comma_.number != 0 && with_point_.number != 0) {
    throw InputError(
        R"(line {} has "{}" and line {} has "{}": use one decimal mark and no thousands separator)",
        with_comma_.number, with_comma_.text, with_point_.number, with_point_.text);
  }
  if (with_comma_.number != 0 && !comma_is_decimal_) {
    throw InputError(R"(line {}: "{}" is ambiguous, as the comma may mark decimals or thousands; save )"
                     "with decimal points and no thousands separator",
                     with_comma_.number, with_comma_.text);
  }
}

bool is_number(std::string_view cell) {
  return NumberReader().read(cell, 1).has_value();
}

bool is_filled_number(std::string_view cell) {
  return !cell.empty() && is_number(cell);
}

bool starts_like_number(std::string_view cell) {
  return is_filled_number(cell) ||
         cell.substr(0, cell.find_first_not_of("+-.0123456789")).find_first_of(digits) != nowhere;
}

bool is_text(std::string_view cell) {
  return !is_number(cell) && !starts_like_number(cell);
}

}  // namespace wavescale::cells
