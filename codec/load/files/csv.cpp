#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/files/csv.hpp>
#include <wavescale/load/files/table.hpp>
#include <wavescale/load/layout.hpp>

namespace wavescale {
namespace {

/// A table with a row for each cell may leave out all but one in this many.
constexpr std::size_t sparsest = 64;

std::vector<double> column_of(const Table& table, std::size_t column) {
  std::vector<double> values(table.cells.ranks());
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = table.cells(row, column);
  }
  return values;
}

bool is_whole(double value) {
  return value >= 0 && value < 0x1p53 && value == std::floor(value);
}

/// Where each row belongs on one axis.
struct Places {
  std::vector<std::size_t> of_row;
  std::size_t count = 0;
};

/// Ranks keep their numbers, so that findings name the right one; numbering may begin at 1. Steps may be
/// labelled by any numbers, such as every tenth.
Places places_of(const Table& table, std::size_t column, Axis axis) {
  if (table.is_text[column]) {
    throw InputError(R"(the column "{}" holds text, and it needs numbers)", table.names[column]);
  }
  const std::vector<double> labels = column_of(table, column);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (axis == Axis::rank ? !is_whole(labels[row]) : !std::isfinite(labels[row])) {
      throw InputError("line {}, column {}: {} is not the number of a {}", table.lines[row], column + 1,
                       labels[row], axis == Axis::rank ? "rank" : "step");
    }
  }
  std::vector<double> distinct = labels;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  const double first = distinct.front() == 1 ? 1 : 0;
  const auto place = [&](double label) {
    return axis == Axis::rank
               ? static_cast<std::size_t>(label - first)
               : static_cast<std::size_t>(std::ranges::lower_bound(distinct, label) - distinct.begin());
  };
  Places places{.count = place(distinct.back()) + 1};
  std::ranges::transform(labels, std::back_inserter(places.of_row), place);
  return places;
}

Places in_order(std::size_t rows) {
  Places places{.count = rows};
  while (places.of_row.size() < rows) {
    places.of_row.push_back(places.of_row.size());
  }
  return places;
}

/// A matrix of NaN that notices a cell being set twice.
class Filling {
 public:
  Filling(std::size_t ranks, std::size_t steps, std::size_t given) {
    check_shape(ranks, steps);
    if (ranks * steps / sparsest > given) {
      throw InputError("it gives only {} values for {} ranks by {} steps; number the ranks from 0", given,
                       ranks, steps);
    }
    check_memory(ranks, steps);
    matrix_ = Matrix(ranks, steps, std::numeric_limits<double>::quiet_NaN());
    set_.resize(matrix_.size());
  }

  void set(std::size_t rank, std::size_t step, double value, std::size_t line) {
    if (set_[rank * matrix_.steps() + step]) {
      throw InputError("line {} repeats the rank and step of an earlier line; a file holds one region", line);
    }
    set_[rank * matrix_.steps() + step] = true;
    matrix_(rank, step) = value;
  }

  Matrix take() { return std::move(matrix_); }

 private:
  Matrix matrix_;
  std::vector<bool> set_;
};

std::optional<std::size_t> find_column(const Table& table, Axis axis) {
  const auto found = std::ranges::find(table.names, axis, axis_named);
  return found == table.names.end() ? std::nullopt : std::optional<std::size_t>(found - table.names.begin());
}

/// The names that pandas and R give to a column of row numbers.
bool is_index_name(std::string_view name) {
  return name.empty() || name == "index" || name == "unnamed: 0";
}

/// All but labels and text.
std::vector<std::size_t> value_columns(const Table& table) {
  const auto ranks = find_column(table, Axis::rank);
  const auto steps = find_column(table, Axis::step);
  const bool indexed = !table.names.empty() && is_index_name(table.names.front());
  std::vector<std::size_t> columns;
  for (std::size_t column = indexed ? 1 : 0; column < table.cells.steps(); ++column) {
    if (!table.is_text[column] && column != ranks && column != steps) {
      columns.push_back(column);
    }
  }
  return columns;
}

/// "step 12" is "step " and 12.
std::pair<std::string_view, std::optional<std::size_t>> stem_and_number(std::string_view name) {
  const std::size_t stem = name.find_last_not_of("0123456789") + 1;
  return {name.substr(0, stem), parse_number<std::size_t>(name.substr(stem))};
}

/// Columns named like "step0" and "step1" go by their numbers, and no other, such as a total, may pass for
/// one.
void order_by_number(const Table& table, std::vector<std::size_t>& columns) {
  if (table.names.empty() || columns.size() < 2) {
    return;
  }
  const auto name_at = [&](std::size_t column) { return stem_and_number(table.names[column]); };
  const std::string_view stem = name_at(columns[columns.size() / 2]).first;
  const auto in_series = [&](std::size_t column) {
    return name_at(column).first == stem && name_at(column).second;
  };
  const auto members = static_cast<std::size_t>(std::ranges::count_if(columns, in_series));
  if (members < 2 || 2 * members <= columns.size()) {
    return;
  }
  if (const auto other = std::ranges::find_if_not(columns, in_series); other != columns.end()) {
    throw InputError(
        R"(the column "{}" is not numbered like the others; delete it, or call it "rank" or "step" if it )"
        "labels the rows",
        table.names[*other]);
  }
  std::ranges::stable_sort(columns, {}, name_at);
}

Matrix from_long(const Table& table, std::size_t rank_column, std::size_t step_column) {
  const std::vector<std::size_t> columns = value_columns(table);
  if (columns.size() != 1) {
    throw InputError("beside the rank and the step it must have one column, of values; its columns are {}",
                     fmt::join(table.names, ", "));
  }
  const Places ranks = places_of(table, rank_column, Axis::rank);
  const Places steps = places_of(table, step_column, Axis::step);
  Filling matrix(ranks.count, steps.count, table.lines.size());
  for (std::size_t row = 0; row < table.lines.size(); ++row) {
    matrix.set(ranks.of_row[row], steps.of_row[row], table.cells(row, columns.front()), table.lines[row]);
  }
  return matrix.take();
}

/// Skipping a column of placeholders, such as `-` or Fortran's `****`, would renumber those after it.
void check_text_columns(const Table& table, std::span<const std::size_t> values) {
  for (std::size_t column = 0; column < table.names.size() && !values.empty(); ++column) {
    const auto [stem, number] = stem_and_number(table.names[column]);
    const bool named_alike = number && stem == stem_and_number(table.names[values.front()]).first;
    if (table.is_text[column] && (named_alike || (column > values.front() && column < values.back()))) {
      throw InputError(R"(the column "{}" holds no number; write nan where a value is missing, or delete it)",
                       table.names[column]);
    }
  }
}

/// Each row is a rank or, with `axis` step, a step.
Matrix from_wide(const Table& table, Axis axis) {
  const auto labels = find_column(table, axis);
  const Places rows =
      labels && !table.is_text[*labels] ? places_of(table, *labels, axis) : in_order(table.lines.size());
  std::vector<std::size_t> columns = value_columns(table);
  check_text_columns(table, columns);
  order_by_number(table, columns);
  const bool by_rank = axis == Axis::rank;
  Filling matrix(by_rank ? rows.count : columns.size(), by_rank ? columns.size() : rows.count,
                 table.lines.size() * columns.size());
  for (std::size_t row = 0; row < table.lines.size(); ++row) {
    for (std::size_t place = 0; place < columns.size(); ++place) {
      matrix.set(by_rank ? rows.of_row[row] : place, by_rank ? place : rows.of_row[row],
                 table.cells(row, columns[place]), table.lines[row]);
    }
  }
  return matrix.take();
}

bool counts_up(std::span<const double> values) {
  return is_whole(values.front()) && std::ranges::adjacent_find(values, [](double value, double next) {
                                       return next != value + 1;
                                     }) == values.end();
}

/// Whether the first row or column looks like numbering, judged beside the second.
bool looks_like_numbering(std::span<const double> first, std::span<const double> second) {
  if (first.size() < 2 || first.front() > 1 || !counts_up(first) || counts_up(second)) {
    return false;
  }
  return first.size() >= suspicious_count || (first.front() == 0 && std::ranges::none_of(second, is_whole));
}

/// Whether the first two of three columns hold each pair of a grid of numbers once.
bool looks_long(const Table& table) {
  if (table.cells.steps() != 3 || !std::ranges::all_of(column_of(table, 0), is_whole) ||
      !std::ranges::all_of(column_of(table, 1), is_whole)) {
    return false;
  }
  const Places ranks = places_of(table, 0, Axis::step);
  const Places steps = places_of(table, 1, Axis::step);
  std::vector<std::size_t> pairs(table.lines.size());
  for (std::size_t row = 0; row < table.lines.size(); ++row) {
    pairs[row] = ranks.of_row[row] * steps.count + steps.of_row[row];
  }
  std::ranges::sort(pairs);
  return ranks.count > 1 && steps.count > 1 && 4 * pairs.size() > 3 * ranks.count * steps.count &&
         std::ranges::adjacent_find(pairs) == pairs.end();
}

/// Without names for them, labels could pass for loads.
void refuse_unnamed_labels(const Table& table) {
  const Matrix& cells = table.cells;
  constexpr std::string_view as_values = "or, if all are loads, a header such as \"step0,step1,...\"";
  const bool names_steps = !table.names.empty() && table.names[0].ends_with('0');
  if (names_steps || value_columns(table).size() != cells.steps()) {
    return;
  }
  if (looks_long(table)) {
    throw InputError(
        "it is ambiguous: the first two columns may be labels; give it the header \"rank,step,value\" {}",
        as_values);
  }
  if (cells.ranks() < 2 || cells.steps() < 2) {
    return;
  }
  if (table.names.empty() && looks_like_numbering(cells.row(0), cells.row(1))) {
    throw InputError("it is ambiguous: line {} may be a header that numbers the steps; delete it {}",
                     table.lines[0], as_values);
  }
  if (looks_like_numbering(column_of(table, 0), column_of(table, 1))) {
    throw InputError(
        "it is ambiguous: the first column may number the rows; give it a header that begins with "
        "\"rank\" or \"step\" {}",
        as_values);
  }
}

}  // namespace

Matrix parse_csv(std::string_view text) {
  const Table table = parse_table(text);
  const auto rank_column = find_column(table, Axis::rank);
  const auto step_column = find_column(table, Axis::step);
  if (rank_column && step_column) {
    return from_long(table, *rank_column, *step_column);
  }
  refuse_unnamed_labels(table);
  const bool columns_are_ranks =
      !rank_column && table.names.size() > 1 && table.names.back().starts_with("rank");
  return from_wide(table, step_column || columns_are_ranks ? Axis::step : Axis::rank);
}

}  // namespace wavescale
