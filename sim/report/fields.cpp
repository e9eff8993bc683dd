#include <algorithm>

#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/report/fields.hpp>

namespace wavescale::report {

Entry entry_of(const Json& value) {
  if (value.is_null()) {
    return {};
  }
  if (value.is_number()) {
    return value.get<double>();
  }
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string spell(const Entry& entry, Unit unit) {
  if (const auto* number = std::get_if<double>(&entry)) {
    return show(*number, unit, typed_digits);
  }
  return std::holds_alternative<std::string>(entry) ? std::get<std::string>(entry) : "";
}

Json read_document(const std::filesystem::path& file) {
  Json document = Json::parse(read_text(file), nullptr, /*allow_exceptions=*/false);
  if (!document.is_object()) {
    throw InputError("{} is damaged: it does not hold a JSON object", file.string());
  }
  if (const Json schema = document.value("schema", Json(1)); schema != 1) {
    throw InputError("{} has schema {}, and this wavescale reads schema 1", file.string(), schema.dump());
  }
  return document;
}

Fields::Fields(const Json& object) {
  add(object, "");
}

void Fields::add(const Json& object, const std::string& prefix) {
  for (const auto& item : object.items()) {
    if (item.value().is_object()) {
      add(item.value(), prefix + item.key() + ".");
    } else if (!item.value().is_null()) {
      list_.emplace_back(prefix + item.key(), entry_of(item.value()));
    }
  }
}

Entry Fields::find(std::string_view key) const {
  const auto found = std::ranges::find(list_, key, &List::value_type::first);
  return found == list_.end() ? Entry() : found->second;
}

std::optional<double> Fields::number(std::string_view key) const {
  const Entry entry = find(key);
  return std::holds_alternative<double>(entry) ? std::optional(std::get<double>(entry)) : std::nullopt;
}

std::string Fields::text(std::string_view key) const {
  return spell(find(key));
}

Fields::List Fields::under(std::string_view prefix) const {
  List found;
  for (const auto& [key, entry] : list_) {
    if (key.starts_with(prefix)) {
      found.emplace_back(key.substr(prefix.size()), entry);
    }
  }
  return found;
}

Table fields_table(std::string title, const Fields::List& fields, int digits) {
  Table table{.title = std::move(title), .columns = {{"key"}, {"value"}}};
  for (const auto& [key, entry] : fields) {
    const auto* number = std::get_if<double>(&entry);
    table.rows.push_back({{key, number ? show(*number, unit_of_key(key), digits) : spell(entry)}});
  }
  return table;
}

}  // namespace wavescale::report
