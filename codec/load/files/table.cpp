#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/files/table.hpp>

namespace wavescale {
namespace {

using Fields = std::vector<std::string_view>;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr auto nowhere = std::string_view::npos;

struct Line {
  std::string_view text;
  std::size_t number = 0;

  bool is_comment() const { return trim(text).starts_with('#') && !trim(text).starts_with("#N/A"); }
};

std::vector<Line> filled_lines(std::string_view text) {
  std::vector<Line> lines;
  std::size_t number = 0;
  for (const std::string_view line : split(text, text.find('\n') == nowhere ? '\r' : '\n')) {
    ++number;
    if (line.find_first_not_of(" \t\r,;|\"") != nowhere) {
      lines.push_back({line, number});
    }
  }
  return lines;
}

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

/// A comma comes late because beside any of the others it is a decimal comma. A space stands for any run of
/// white space.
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

/// Reads cells, and watches that the file keeps to one meaning of the comma and the point.
class NumberReader {
 public:
  std::optional<double> read(std::string_view cell, std::size_t line) {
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

  void check_commas() const {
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

 private:
  Line with_point_;
  Line with_comma_;
  bool comma_is_decimal_ = false;
};

bool is_number(std::string_view cell) {
  return NumberReader().read(cell, 1).has_value();
}

bool is_filled_number(std::string_view cell) {
  return !cell.empty() && is_number(cell);
}

/// A row of values with a mistake in it must be reported, and not pass for a header or a title.
bool starts_like_number(std::string_view cell) {
  return is_filled_number(cell) ||
         cell.substr(0, cell.find_first_not_of("+-.0123456789")).find_first_of("0123456789") != nowhere;
}

/// Such as the ",0,1,2" of pandas or "rank,10,20,30": something that is no number, then steps at even
/// intervals.
bool numbers_the_steps(const Fields& fields) {
  std::vector<std::int64_t> steps;
  for (const std::string_view field : std::span(fields).subspan(1)) {
    if (const auto step = parse_number<std::uint32_t>(field)) {
      steps.push_back(*step);
    } else if (!field.empty()) {
      return false;
    }
  }
  const auto uneven = [&](std::int64_t step, std::int64_t next) { return next - step != 1; };
  return !is_filled_number(fields.front()) && !steps.empty() && steps.front() <= 1 &&
         std::ranges::adjacent_find(steps, uneven) == steps.end();
}

bool is_axis_name(std::string_view cell) {
  const Axis axis = axis_named(lower_case(cell));
  return axis != Axis::none;
}

/// The index of the first row of values.
std::size_t find_values(std::span<const Line> lines, char separator, bool text_labels) {
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const Fields fields = fields_of(lines[index].text, separator);
    if (lines[index].is_comment() || is_axis_name(fields.front())) {
      continue;
    }
    const bool labelled = text_labels && !fields.front().empty();
    if (labelled ? std::ranges::any_of(std::span(fields).subspan(1), is_filled_number) &&
                       std::ranges::all_of(std::span(fields).subspan(1), is_number)
                 : starts_like_number(fields.front()) && (std::ranges::any_of(fields, is_filled_number))) {
      return index;
    }
    const auto numbers = static_cast<std::size_t>(std::ranges::count_if(fields, is_filled_number));
    const bool gap_first = is_number(fields.front());
    if (!text_labels && numbers > 0 && (gap_first || (separator != ' ' && 2 * numbers > fields.size())) &&
        !numbers_the_steps(fields)) {
      return index;
    }
  }
  throw InputError("it holds no row of numbers");
}

std::vector<std::string> names_of(const Line& header, char separator) {
  std::string_view text = header.text;
  text.remove_prefix(header.is_comment() ? text.find('#') + 1 : 0);
  std::vector<std::string> names;
  for (const std::string_view field : fields_of(text, separator)) {
    names.push_back(lower_case(field));
  }
  return names;
}

/// Spreadsheets and print loops leave separators after the last value.
std::size_t filled_width(const auto& fields) {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) {
    --width;
  }
  return width;
}

}  // namespace

Axis axis_named(std::string_view name) {
  constexpr std::array<std::string_view, 9> ranks{"rank",    "ranks", "mpi_rank", "mpi rank", "rank_id",
                                                  "process", "proc",  "pe",       "task"};
  constexpr std::array<std::string_view, 9> steps{"step",      "steps", "timestep", "time_step", "time step",
                                                  "iteration", "iter",  "cycle",    "step_id"};
  name = trim(name.substr(0, name.find_first_of("/\\(")));
  if (std::ranges::count(ranks, name) > 0) {
    return Axis::rank;
  }
  return std::ranges::count(steps, name) > 0 ? Axis::step : Axis::none;
}

Table parse_table(std::string_view text) {
  if (text.find('\0') != nowhere) {
    throw InputError("it is binary or UTF-16; save it as CSV in UTF-8");
  }
  const std::vector<Line> lines = filled_lines(text);
  std::vector<Line> rows;
  std::ranges::remove_copy_if(lines, std::back_inserter(rows), &Line::is_comment);
  if (rows.empty()) {
    throw InputError("it holds no row of numbers");
  }
  // Titles come before this row and totals after it.
  const Line typical = rows[rows.size() - 1 - rows.size() / 4];
  const char separator = separator_of(typical.text);
  const Fields sample = fields_of(typical.text, separator);
  Table table{.text_labels =
                  sample.size() > 1 && !is_number(sample.front()) && !starts_like_number(sample.front())};

  const std::size_t first = find_values(lines, separator, table.text_labels);
  std::erase_if(rows, [&](const Line& row) { return row.number < lines[first].number; });
  std::size_t width = 0;
  for (const Line& row : rows) {
    width = std::max(width, filled_width(fields_of(row.text, separator)));
    table.lines.push_back(row.number);
  }
  if (first > 0) {
    table.names = names_of(lines[first - 1], separator);
    const std::size_t named = filled_width(table.names);
    const bool covers = named > 1 && named <= fields_of(rows.front().text, separator).size();
    width = covers ? std::max(width, named) : width;
    if (named + 1 == width && named > 1 && !lines[first - 1].is_comment()) {
      throw InputError(
          "the header on line {} names {} columns, but the rows have {}; name the first one too, "
          "such as \"rank\"",
          lines[first - 1].number, named, width);
    }
    table.names.resize(named == width ? width : 0);
  }

  // A cell takes a byte at least, so one long row cannot make the table outgrow its text.
  NumberReader numbers;
  table.cells = Matrix(std::min(rows.size(), text.size() / width + 1), width, missing);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Fields fields = fields_of(rows[row].text, separator);
    if (fields.size() < width) {
      throw InputError("line {} has {} cells, and other rows have {}", rows[row].number, fields.size(),
                       width);
    }
    for (std::size_t column = table.text_labels ? 1 : 0; column < width; ++column) {
      const auto number = numbers.read(fields[column], rows[row].number);
      if (!number) {
        throw InputError("line {}, column {}: \"{:.40}\" is not a number", rows[row].number, column + 1,
                         fields[column]);
      }
      table.cells(row, column) = *number;
    }
  }
  numbers.check_commas();
  return table;
}

}  // namespace wavescale
