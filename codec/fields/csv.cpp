#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/fields/csv.hpp>

namespace wavescale {

std::string csv_field(const Json& cell) {
  if (!cell.is_string()) {
    return cell.is_null() ? "" : cell.dump();
  }
  std::string text = cell;
  if (text.find_first_of("=+-@\t\r") == 0) {
    text.insert(0, 1, '\'');
  }
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) {
    return text;
  }
  return fmt::format(R"("{}")", fmt::join(split(text, '"'), R"("")"));
}

std::string to_csv(std::span<const std::string> columns, std::span<const Document> rows) {
  std::string text;
  const auto add_line = [&](const auto& cell_in) {
    for (const std::string& column : columns) {
      text += csv_field(cell_in(column)) + (&column == &columns.back() ? '\n' : ',');
    }
  };
  add_line([](const std::string& column) { return Json(column); });
  for (const Document& row : rows) {
    add_line([&](const std::string& column) { return row->value(column, Json()); });
  }
  return text;
}

}  // namespace wavescale
