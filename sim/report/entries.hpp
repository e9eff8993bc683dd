// The values and keys of results and configs, as a page's tables and charts show them.
#pragma once

#include <wavescale/report/page.hpp>

namespace wavescale::report {

/// A boolean becomes "true" or "false", null nothing, and a list or an object its JSON.
Entry entry_of(const Json& value);

/// Nothing for NaN.
inline Entry entry_of(double value) {
  return std::isfinite(value) ? Entry(value) : Entry();
}

/// A number with the digits that were typed, or the text.
std::string spell(const Entry& entry, Unit unit = Unit::none);

struct Quantity {
  double value = 0;
  Unit unit = Unit::none;
};

/// A number, or text such as "3.3us" or "175MB/s".
std::optional<Quantity> as_quantity(const Entry& entry);

/// The unit and the label of a dotted key of a run's result, of a recording or of a config.
fields::Description describe_key(std::string_view key);

using KeyedEntries = std::vector<std::pair<std::string, Entry>>;

/// Under dotted keys. A list is one entry, and null none.
KeyedEntries entries_of(const Json& object);

/// A row for each, in its key's unit.
Table entries_table(std::string title, const KeyedEntries& entries, int digits);

}  // namespace wavescale::report
