#include <algorithm>
#include <cmath>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/files/table.hpp>
#include <wavescale/load/matrix_file.hpp>
#include <wavescale/study/intervals/values.hpp>

namespace wavescale::intervals {
namespace {

/// Squares and ratios of these still fit in a double.
constexpr double least_value = 1e-100;
constexpr double most_value = 1e100;
constexpr double most_whole_value = 0x1p53;

Table read_table(const std::filesystem::path& file) {
  if (lower_case(file.extension().string()) == ".npy") {
    return {.cells = read_matrix(file)};
  }
  const std::string text = read_text(file);
  try {
    return parse_table(text);
  } catch (const InputError& error) {
    throw InputError("{}: {}", file.string(), error.what());
  }
}

std::size_t column_named(const Table& table, const std::string& name) {
  if (const auto named = std::ranges::find(table.names, lower_case(trim(name))); named != table.names.end()) {
    return static_cast<std::size_t>(named - table.names.begin());
  }
  const std::size_t number = parse_number<std::size_t>(name).value_or(0);
  if (number < 1 || number > table.cells.steps()) {
    throw InputError("--column: there is no \"{}\"; {}", name,
                     table.names.empty() ? fmt::format("give a number from 1 to {}", table.cells.steps())
                                         : suggest(name, table.names));
  }
  return number - 1;
}

/// Those to read.
std::vector<std::size_t> columns_of(const Table& table, const std::optional<std::string>& name) {
  if (name) {
    return {column_named(table, *name)};
  }
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.cells.steps(); ++column) {
    if (table.is_text.empty() || !table.is_text[column]) {
      columns.push_back(column);
    }
  }
  if (columns.size() > 1 && table.cells.ranks() > 1) {
    throw InputError(
        "the file has {} columns of numbers; choose one with --column, by its name or its number",
        columns.size());
  }
  return columns;
}

std::string_view fault_in(double value, Support support) {
  if (value < 0) {
    return "is negative";
  }
  if (value > most_value || (value > 0 && value < least_value)) {
    return "is neither 0 nor from 1e-100 to 1e100";
  }
  if (support == Support::discrete && (value != std::floor(value) || value > most_whole_value)) {
    return "is not a whole number up to 2^53, as --discrete needs";
  }
  return {};
}

bool is_ordered(const std::vector<double>& numbers) {
  return numbers.front() != numbers.back() &&
         (std::ranges::is_sorted(numbers) || std::ranges::is_sorted(numbers, std::greater()));
}

}  // namespace

Values read_values(const std::filesystem::path& file, const std::optional<std::string>& column,
                   Support support) {
  const Table table = read_table(file);
  const std::vector<std::size_t> columns = columns_of(table, column);
  Values values;
  std::size_t missing = 0;
  values.numbers.reserve(table.cells.ranks() * columns.size());
  for (std::size_t row = 0; row < table.cells.ranks(); ++row) {
    for (const std::size_t index : columns) {
      const double value = table.cells(row, index);
      if (std::isnan(value)) {
        ++missing;
      } else if (const std::string_view fault = fault_in(value, support); !fault.empty()) {
        throw InputError("{}, {} {}: {} {}", file.string(), table.lines.empty() ? "row" : "line",
                         table.lines.empty() ? row + 1 : table.lines[row], value, fault);
      } else {
        values.numbers.push_back(value);
      }
    }
  }
  if (values.numbers.empty()) {
    throw InputError("{} has no numbers{}", file.string(), column ? " in that column" : "");
  }
  if (missing > 0) {
    values.notes.push_back(fmt::format("{} empty cells are left out", missing));
  }
  if (!table.names.empty() && parse_number<double>(table.names.at(columns.front()))) {
    values.notes.push_back(fmt::format("the {} above line {} is taken for its column's name, and left out",
                                       table.names[columns.front()], table.lines.front()));
  }
  if (is_ordered(values.numbers)) {
    values.notes.emplace_back(sorted_note);
  }
  return values;
}

}  // namespace wavescale::intervals
