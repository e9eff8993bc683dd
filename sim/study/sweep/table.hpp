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

/// From the cases' folders, whoever filled them.
Table read_table(const SweepFolder& folder);

/// As results.csv and results.json.
void write_table(const Sweep& sweep, const Table& table, const std::filesystem::path& folder);

/// Replaces the sweep's table, together with what `add_files` makes of it in the folder that it is given.
Table publish_table(const SweepFolder& folder,
                    const std::function<void(const std::filesystem::path&)>& add_files = {});

/// Whether the folder has the table of a sweep that ran to its end.
bool has_whole_table(const std::filesystem::path& out);

}  // namespace wavescale
