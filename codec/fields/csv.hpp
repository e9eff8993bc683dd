#pragma once

#include <span>
#include <string>

#include <wavescale/fields/json.hpp>

namespace wavescale {

/// A text that a spreadsheet would take for a formula gets an apostrophe before it.
std::string csv_field(const Json& cell);

/// Each row is an object that may lack some of the columns.
std::string to_csv(std::span<const std::string> columns, std::span<const Document> rows);

}  // namespace wavescale
