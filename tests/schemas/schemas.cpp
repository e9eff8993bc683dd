#include "schemas.hpp"

#include <filesystem>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/support/places.hpp>

namespace wavescale::test {
namespace {

using valijson::adapters::NlohmannJsonAdapter;

/// Makes each `$ref` point into the bundle.
void point_into_bundle(Json& json, std::string_view own_file) {
  if (json.contains("$ref")) {
    const std::string reference = json["$ref"];
    const auto parts = split(reference, '#');
    json["$ref"] =
        fmt::format("#/files/{}{}", parts[0].empty() ? own_file : parts[0], parts.size() > 1 ? parts[1] : "");
  } else if (json.is_structured()) {
    std::ranges::for_each(json, [&](Json& item) { point_into_bundle(item, own_file); });
  }
}

/// All the files as one document, since valijson fetches no relative path.
const Json& bundle() {
  static const Json all = [] {
    Json files;
    for (const auto& entry : std::filesystem::directory_iterator(source_dir() / "configs/schemas")) {
      const std::string name = entry.path().filename();
      files[name] = Json::parse(read_text(entry.path()));
      point_into_bundle(files[name], name);
    }
    return Json{{"files", files}};
  }();
  return all;
}

std::string pointer_to(std::string_view name) {
  const auto parts = split(name, '/');
  const std::string file = fmt::format("/files/{}.schema.json", parts[0]);
  return parts.size() == 1 ? file : fmt::format("{}/definitions/{}", file, parts[1]);
}

const valijson::Schema& compiled(std::string_view name) {
  static std::map<std::string, valijson::Schema> schemas;
  const auto [found, is_new] = schemas.try_emplace(std::string(name));
  if (is_new) {
    nlohmann::json document = bundle();
    document["allOf"][0]["$ref"] = fmt::format("#{}", pointer_to(name));
    valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(document), found->second);
  }
  return found->second;
}

}  // namespace

const Json& schema_named(std::string_view name) {
  return bundle().at(Json::json_pointer(pointer_to(name)));
}

std::vector<std::string> closed_definitions() {
  std::vector<std::string> names;
  for (const auto& file : bundle()["files"].items()) {
    for (const Json definitions = file.value().value("definitions", Json::object());
         const auto& definition : definitions.items()) {
      if (definition.value().value("additionalProperties", Json()) == false) {
        names.push_back(fmt::format("{}/{}", split(file.key(), '.').front(), definition.key()));
      }
    }
  }
  return names;
}

std::string quantity_of(const Json& key) {
  const std::string reference = key.value("/allOf/0/$ref"_json_pointer, "");
  return reference.starts_with("#/files/units.") ? std::string(split(reference, '/').back()) : "";
}

std::string complaints(std::string_view name, const Json& document) {
  const nlohmann::json plain = document;
  valijson::ValidationResults results;
  if (valijson::Validator().validate(compiled(name), NlohmannJsonAdapter(plain), &results)) {
    return "";
  }
  std::string text = "invalid\n";
  for (const auto& error : results) {
    text += fmt::format("{}: {}\n", fmt::join(error.context, ""), error.description);
  }
  return text;
}

}  // namespace wavescale::test
