#include <algorithm>
#include <array>
#include <functional>
#include <ranges>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/files/cells.hpp>
#include <wavescale/load/files/table.hpp>

namespace wavescale {
namespace {

using namespace cells;

/// How many numbers follow an empty cell or a word and count up from 0 or 1, as in ",0,1,2" or "host,1,2,3".
/// None if anything else does.
std::size_t numbered_steps(const Fields& fields) {
  std::vector<std::int64_t> steps;
  for (const std::string_view field : std::span(fields).subspan(1)) {
    if (const auto step = parse_number<std::uint32_t>(field)) {
      steps.push_back(*step);
    } else if (!field.empty()) {
      return 0;
    }
  }
  const auto uneven = [&](std::int64_t step, std::int64_t next) { return next - step != 1; };
  const bool count_up =
      !steps.empty() && steps.front() <= 1 && std::ranges::adjacent_find(steps, uneven) == steps.end();
  return count_up && !is_filled_number(fields.front()) && fields.front().find_first_of(digits) == nowhere
             ? steps.size()
             : 0;
}

/// Whether such a line is a header, and not the values of a row with a name or a gap. `below` is the first
/// cell of the next row, and `headed` says that a line above could be the header.
bool numbers_the_steps(const Fields& fields, std::string_view below, bool headed, std::size_t line) {
  constexpr std::array<std::string_view, 7> headings{"host",  "hostname", "node", "name",
                                                     "label", "id",       "index"};
  const std::size_t steps = numbered_steps(fields);
  if (steps == 0) {
    return false;
  }
  const std::string first = lower_case(fields.front());
  const bool heads_labels = first.empty()
                                ? is_text(below) || (below == "0" && fields[1] == "0")
                                : std::ranges::count(headings, first) > 0 && lower_case(below) != first;
  if (heads_labels || (!headed && steps >= suspicious_count)) {
    return true;
  }
  if (headed || (steps == 1 && is_text(below))) {
    return false;
  }
  throw InputError(
      R"(it is ambiguous: line {} may be a header that numbers the steps; if so begin it with "rank", )"
      R"(and if not put a header such as "name,step0,step1,..." above it, or nan in its empty cell)",
      line);
}

bool names_an_axis(std::string_view cell) {
  return axis_named(lower_case(cell)) != Axis::none;
}

/// Judged by the columns in which a typical row has numbers.
bool holds_values(const Fields& fields, const Fields& typical, char separator) {
  if (names_an_axis(fields.front())) {
    return false;
  }
  Fields cells;
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (column >= typical.size() || !is_text(typical[column])) {
      cells.push_back(fields[column]);
    }
  }
  const auto numbers = static_cast<std::size_t>(std::ranges::count_if(cells, is_filled_number));
  return numbers > 0 && (!is_text(cells.front()) || (separator != ' ' && 2 * numbers >= cells.size()));
}

/// Spreadsheets and print loops leave separators after the last value.
std::size_t filled_width(const auto& fields) {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) {
    --width;
  }
  return width;
}

/// Under the name of a lone column, "#DIV/0!" or "about 1.5" is no second line of the header.
bool is_spoilt_value(std::string_view cell) {
  return cell.starts_with('#') || starts_like_number(cell) ||
         std::ranges::any_of(split_words(cell), [](std::string_view word) {
           return word.find('.') != nowhere && is_number(word);
         });
}

/// The first row of values.
std::span<const Line>::iterator find_values(std::span<const Line> lines, const Fields& typical,
                                            char separator) {
  bool headed = false;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (line->is_comment()) {
      continue;
    }
    const Fields fields = fields_of(line->text, separator);
    const bool has_numbers = holds_values(fields, typical, separator);
    if (!has_numbers && headed && typical.size() == 1 && is_spoilt_value(trim(line->text))) {
      throw InputError(R"(line {}: "{:.60}" is not a plain number)", line->number, trim(line->text));
    }
    if (has_numbers) {
      const auto next = std::find_if_not(line + 1, lines.end(), std::mem_fn(&Line::is_comment));
      if (next == lines.end() ||
          !numbers_the_steps(fields, fields_of(next->text, separator).front(), headed, line->number)) {
        return line;
      }
    }
    headed = has_numbers || filled_width(fields) == filled_width(typical);
  }
  return lines.end();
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

/// Of the lines above the values, the last that names an axis, since a row of units may follow it, or else
/// the last of all. A header may be wider than `width` by columns that are empty, up to `widest`.
std::vector<std::string> find_names(std::span<const Line> above, char separator, std::size_t width,
                                    std::size_t widest) {
  std::vector<std::string> found;
  for (const Line& line : above | std::views::reverse) {
    std::vector<std::string> names = names_of(line, separator);
    names.resize(filled_width(names));
    const bool fits = names.size() == width || (names.size() > width && names.size() <= widest);
    if (fits && std::ranges::any_of(names, names_an_axis)) {
      return names;
    }
    if (&line == &above.back() && fits) {
      found = std::move(names);
    } else if (&line == &above.back() && names.size() > 1 && names.size() + 1 == width &&
               !line.is_comment()) {
      throw InputError(
          R"(the header on line {} names {} columns, but the rows have {}; name the first too, as "rank")",
          line.number, names.size(), width);
    }
  }
  return found;
}

/// Text stays out of the values only where its column has a name or comes first, and has no number in it.
std::vector<bool> find_text_columns(std::span<const Line> rows, char separator, std::size_t width,
                                    bool named) {
  constexpr std::array<std::string_view, 6> summaries{"total", "sum", "mean", "average", "min", "max"};
  std::vector<bool> text(width, named);
  text.front() = width > 1;
  std::vector<bool> worded(width);
  for (const Line& row : rows) {
    const Fields fields = fields_of(row.text, separator);
    if (std::ranges::count(summaries, lower_case(fields.front())) > 0) {
      throw InputError(R"(line {}: "{}" is a summary of the other rows; delete it)", row.number,
                       fields.front());
    }
    if (fields.size() < width) {
      throw InputError("line {} has {} of the {} cells that other rows have", row.number, fields.size(),
                       width);
    }
    for (std::size_t column = 0; column < width; ++column) {
      text[column] = text[column] && !starts_like_number(fields[column]);
      worded[column] = text[column] && (worded[column] || is_text(fields[column]));
    }
  }
  return worded;
}

/// Between semicolons, "1.200" in a column of whole numbers is how much of Europe writes 1200.
void check_points(std::span<const Line> rows, const Table& table) {
  std::vector<bool> has_whole(table.is_text.size());
  std::vector<Line> pointed(table.is_text.size());
  for (const Line& row : rows) {
    const Fields fields = fields_of(row.text, ';');
    for (std::size_t column = 0; column < pointed.size(); ++column) {
      const std::string_view cell = table.is_text[column] ? "" : fields[column];
      if (const std::size_t point = cell.find('.'); point == nowhere) {
        has_whole[column] = has_whole[column] || parse_number<std::int64_t>(cell).has_value();
      } else if (point > 0 && point <= 3 && cell.size() == point + 4 && cell[0] != '0') {
        pointed[column] = {cell, row.number};
      } else {
        return;  // it can only be a decimal point
      }
    }
  }
  for (std::size_t column = 0; column < pointed.size(); ++column) {
    if (has_whole[column] && pointed[column].number != 0) {
      throw InputError(R"(line {}: "{}" is ambiguous, as the point may mark decimals or thousands; save )"
                       "with commas between cells and no thousands separator",
                       pointed[column].number, pointed[column].text);
    }
  }
}

void read_cells(std::span<const Line> rows, char separator, Table& table) {
  NumberReader numbers;
  table.cells = Matrix(rows.size(), table.is_text.size(), missing);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Fields fields = fields_of(rows[row].text, separator);
    for (std::size_t column = 0; column < table.is_text.size(); ++column) {
      const auto number = table.is_text[column] ? missing : numbers.read(fields[column], rows[row].number);
      if (!number) {
        throw InputError(R"(line {}, column {}: "{:.40}" is not a plain number)", rows[row].number,
                         column + 1, fields[column]);
      }
      table.cells(row, column) = *number;
    }
    table.lines.push_back(rows[row].number);
  }
  numbers.check_commas();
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
  const std::vector<Line> filled = filled_lines(text);
  const std::span lines(filled);
  std::vector<Line> rows;
  std::ranges::remove_copy_if(lines, std::back_inserter(rows), &Line::is_comment);
  if (rows.empty()) {
    throw InputError("it holds no row of numbers");
  }
  // Titles come before this row and totals after it.
  const Line typical = rows[rows.size() - 1 - rows.size() / 8];
  const char separator = separator_of(typical.text);
  const Fields sample = fields_of(typical.text, separator);
  const auto first = find_values(lines, sample, separator);
  if (first == lines.end()) {
    throw InputError(R"(it holds no row of numbers; line {} is "{:.60}")", typical.number,
                     trim(typical.text));
  }
  std::erase_if(rows, [&](const Line& row) { return row.number < first->number; });
  std::size_t width = 0;
  for (const Line& row : rows) {
    width = std::max(width, filled_width(fields_of(row.text, separator)));
  }
  Table table{.names = find_names({lines.begin(), first}, separator, width,
                                  fields_of(first->text, separator).size())};
  table.is_text =
      find_text_columns(rows, separator, std::max(width, table.names.size()), !table.names.empty());
  const auto begins_empty = [&](const Line& row) { return fields_of(row.text, separator).front().empty(); };
  if (table.names.empty() && std::ranges::all_of(rows, begins_empty)) {
    throw InputError(
        "it is ambiguous: the first column is empty; delete it, or write nan if its values are missing");
  }
  read_cells(rows, separator, table);
  if (separator == ';') {
    check_points(rows, table);
  }
  return table;
}

}  // namespace wavescale
