#include <algorithm>
#include <array>
#include <fstream>
#include <set>

#include <fmt/format.h>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/study/expectations.hpp>
#include <wavescale/study/result_files.hpp>
#include <wavescale/sweep/table.hpp>

namespace wavescale {
namespace {

constexpr int table_version = 1;

Json as_cell(const Json& value) {
  return value.is_structured() ? Json(value.dump()) : value;
}

void flatten(const Json& json, const std::string& key, Json& row) {
  if (key == "regions") {
    for (Json region : json) {
      const std::string name = region["name"];
      region.erase("name");
      flatten(region, fmt::format("regions.{}", name), row);
    }
  } else if (key == "notes") {
    row[key] = fmt::to_string(fmt::join(json.get<std::vector<std::string>>(), "; "));
  } else if (!json.is_object()) {
    row[key] = as_cell(json);
  } else if (key != "machine.platform") {  // long, and in result.json
    for (const auto& item : json.items()) {
      flatten(item.value(), key.empty() ? item.key() : fmt::format("{}.{}", key, item.key()), row);
    }
  }
}

Json row_of_case(const SweepFolder& folder, std::size_t index) {
  const Case& one = folder.sweep.cases[index];
  Json row{{"id", one.id}, {"status", "pending"}};
  for (const auto& entry : one.values.items()) {
    row[entry.key()] = as_cell(entry.value());
  }
  if (const std::optional<Json> result = folder.of_case(index).result()) {
    const Options expected((*result)["config"].value("expect", Json::object()), "expect", {});
    const auto unmet = unmet_expectations(read_expectations(expected), *result);
    row["status"] = unmet.empty() ? "done" : "unmet";
    row.update(row_of(*result));
    if (!unmet.empty()) {
      row["message"] = fmt::to_string(fmt::join(unmet, "; "));
    }
  } else if (const std::optional<Failure> failure = folder.of_case(index).failure()) {
    row.update({{"status", "failed"}, {"message", failure->message}, {"rerun", failure->rerun}});
  }
  return row;
}

/// What varies comes first, then the figures that every run has, and what is long or seldom read last.
int place_of(std::string_view column) {
  constexpr auto late =
      std::to_array<std::string_view>({"regions.", "host.", "config.", "notes", "message", "rerun"});
  const auto* const found = std::ranges::find_if(late, [&](std::string_view name) {
    return name.ends_with('.') ? column.starts_with(name) : column == name;
  });
  return found == late.end() ? 0 : 1 + static_cast<int>(found - late.begin());
}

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

}  // namespace

std::size_t Table::count(std::string_view status) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(rows, [&](const Json& row) { return row["status"] == status; }));
}

Json row_of(const Json& result) {
  Json row = Json::object();
  flatten(result, "", row);
  return row;
}

std::string to_csv(const Table& table) {
  std::string text;
  const auto add_line = [&](const auto& cell_in) {
    for (const std::string& column : table.columns) {
      text += csv_field(cell_in(column)) + (&column == &table.columns.back() ? '\n' : ',');
    }
  };
  add_line([](const std::string& column) { return Json(column); });
  for (const Json& row : table.rows) {
    add_line([&](const std::string& column) { return row.value(column, Json()); });
  }
  return text;
}

Table read_table(const SweepFolder& folder) {
  Table table{.columns = {"id", "status"}};
  table.columns.insert(table.columns.end(), folder.sweep.keys.begin(), folder.sweep.keys.end());
  const auto leading = std::ssize(table.columns);
  table.columns.insert(table.columns.end(), {"message", "rerun"});
  std::set<std::string> known(table.columns.begin(), table.columns.end());
  for (std::size_t index = 0; index < folder.sweep.cases.size(); ++index) {
    for (const auto& cell : table.rows.emplace_back(row_of_case(folder, index)).items()) {
      if (known.insert(cell.key()).second) {
        table.columns.push_back(cell.key());
      }
    }
  }
  std::ranges::stable_sort(table.columns.begin() + leading, table.columns.end(), {}, place_of);
  return table;
}

void write_table(const Sweep& sweep, const Table& table, const std::filesystem::path& folder) {
  Json whole{{"schema", table_version}, {"title", sweep.title}, {"vary", sweep.keys}};
  if (!sweep.charts.is_null()) {
    whole["charts"] = sweep.charts;
  }
  whole.update({{"columns", table.columns}, {"cases", table.rows}});
  write_text(folder / sweep_name, to_text(whole));
  write_text(folder / "results.csv", to_csv(table));
}

Table publish_table(const SweepFolder& folder,
                    const std::function<void(const std::filesystem::path&)>& add_files) {
  // Another shard may have written a newer table meanwhile. Looking again needs no lock, which many clusters'
  // file systems lack.
  for (Table table = read_table(folder);;) {
    const StagedFolder staged(folder.out);
    write_table(folder.sweep, table, staged.path());
    if (add_files) {
      add_files(staged.path());
    }
    staged.publish(sweep_name);
    Table now = read_table(folder);
    if (now.rows == table.rows) {
      return table;
    }
    table = std::move(now);
  }
}

bool has_whole_table(const std::filesystem::path& out) {
  const auto table =
      nlohmann::json::parse(std::ifstream(out / sweep_name), nullptr, /*allow_exceptions=*/false);
  return table.contains("cases") && std::ranges::all_of(table["cases"], [](const nlohmann::json& row) {
           return row.contains("status") && row["status"] != "pending";
         });
}

}  // namespace wavescale
