// The scalars of a JSON file, under dotted keys.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <wavescale/options/json_text.hpp>
#include <wavescale/report/page.hpp>

namespace wavescale::report {

/// A boolean becomes "true" or "false", null nothing, and a list or an object its JSON.
Entry entry_of(const Json& value);

/// A number with the digits that were typed, or the text.
std::string spell(const Entry& entry, Unit unit = Unit::none);

/// Throws InputError unless the file holds a JSON object whose `schema`, if it has one, is 1.
Json read_document(const std::filesystem::path& file);

class Fields {
 public:
  using List = std::vector<std::pair<std::string, Entry>>;

  Fields() = default;
  /// A list is one field.
  explicit Fields(const Json& object);

  std::optional<double> number(std::string_view key) const;
  /// Empty if there is none.
  std::string text(std::string_view key) const;
  /// Those whose keys begin so, without that beginning, in the file's order.
  List under(std::string_view prefix) const;

 private:
  void add(const Json& object, const std::string& prefix);
  Entry find(std::string_view key) const;

  List list_;
};

/// A row for each, in the unit that its key tells.
Table fields_table(std::string title, const Fields::List& fields, int digits);

}  // namespace wavescale::report
