#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/report/fields.hpp>
#include <wavescale/report/sweep/sweep.hpp>

namespace wavescale::report {

Case::Case(const Json& object) {
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    entries_.emplace(key, entry_of(value));
  }
}

const Entry& Case::operator[](std::string_view key) const {
  static const Entry nothing;
  const auto found = entries_.find(key);
  return found == entries_.end() ? nothing : found->second;
}

bool Case::has_result() const {
  const std::string status = spell((*this)["status"]);
  return status == "done" || status == "unmet";
}

std::vector<Entry> Sweep::values_of(std::string_view key) const {
  std::set<Entry> seen;
  std::vector<Entry> values;
  for (const Case& one : cases) {
    if (seen.insert(one[key]).second) {
      values.push_back(one[key]);
    }
  }
  return values;
}

Sweep read_sweep(const std::filesystem::path& file) try {
  const Json document = read_document(file);
  Sweep sweep{
      .title = document.value("title", ""), .vary = document.at("vary"), .columns = document.at("columns")};
  for (const Json& one : document.at("cases")) {
    sweep.cases.emplace_back(one);
  }
  const Json charts{{"charts", document.value("charts", Json())}};
  // A column comes with the first result that has it.
  sweep.charts = read_charts(Options(parse_config(charts.dump(), file.string()), "", {}), sweep.columns,
                             std::ranges::all_of(sweep.cases, &Case::has_result));
  return sweep;
} catch (const Json::exception& error) {
  throw InputError("{} is damaged: {}", file.string(), error.what());
}

}  // namespace wavescale::report
