#include <wavescale/base/files.hpp>
#include <wavescale/study/result_files.hpp>
#include <wavescale/sweep/table.hpp>
#include <wavescale/tuning/study.hpp>

namespace wavescale::tuning {
namespace {

void add_interval(Json& row, const std::string& column, const Json& interval) {
  row[column] = interval["mean"];
  row[column + ".ci"] = interval["ci"];
}

/// A row for each technique.
void add_summary(Table& table, const Json& leading, const Json& summary) {
  for (const auto& technique : summary["techniques"].items()) {
    Json& row = table.rows.emplace_back(leading);
    row.update({{"technique", technique.key()}, {"seeds", summary["seeds"]}});
    for (const auto& measure : technique.value().items()) {
      add_interval(row, measure.key(), measure.value());
    }
    row["blind_loss"] = summary["blind_loss"]["mean"];
  }
}

void add_candidate(Table& table, const Json& leading, const Json& candidate) {
  Json& row = table.rows.emplace_back(leading);
  row["candidate"] = candidate["name"];
  add_interval(row, "true_s", candidate["true_s"]);
  for (const auto& technique : candidate["predicted_s"].items()) {
    add_interval(row, technique.key() + ".predicted_s", technique.value());
    row[technique.key() + ".chosen"] = candidate["chosen"][technique.key()];
  }
}

void write_csv(Table& table, const std::filesystem::path& file) {
  for (const auto& cell : table.rows.front().items()) {
    table.columns.push_back(cell.key());
  }
  write_text(file, to_csv(table));
}

}  // namespace

void write_tables(const Json& findings, const std::filesystem::path& folder) {
  Table summary;
  add_summary(summary, {{"key", nullptr}, {"value", nullptr}, {"cases", findings["cases"].size()}},
              findings["summary"]);
  for (const Json& group : findings["groups"]) {
    add_summary(summary,
                {{"key", group["key"]}, {"value", group["value"]}, {"cases", group["summary"]["cases"]}},
                group["summary"]);
  }
  Table cases;
  Table candidates;
  for (const Json& one : findings["cases"]) {
    Json leading = one["values"];
    leading.update({{"engine", one["engine"]}, {"ranks", one["ranks"]}});
    add_summary(cases, leading, one["summary"]);
    for (const Json& candidate : one["candidates"]) {
      add_candidate(candidates, leading, candidate);
    }
  }
  write_csv(summary, folder / "summary.csv");
  write_csv(cases, folder / "cases.csv");
  write_csv(candidates, folder / "candidates.csv");
  write_text(folder / tuning_name, to_text(findings));
}

}  // namespace wavescale::tuning
