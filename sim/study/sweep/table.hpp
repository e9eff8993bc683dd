#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <wavescale/sweep/case_folder.hpp>

namespace wavescale {

/// A row for each case. Its `status` is done, unmet, failed or pending.
struct Table {
  std::vector<std::string> columns;
  /// Objects of plain values, which lack the columns that have none.
  std::vector<Json> rows;

  std::size_t count(std::string_view status) const;
};

/// A result's figures by their dotted keys. Regions go by name.
Json row_of(const Json& result);

/// A text that a spreadsheet would take for a formula gets an apostrophe before it.
std::string to_csv(const Table& table);

/// Writes results.csv and results.json from the cases' folders, whoever filled them, and then calls `also`.
Table publish_table(const SweepFolder& folder, const std::function<void()>& also = {});

}  // namespace wavescale
