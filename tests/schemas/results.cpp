#include "results.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/analysis/summary.hpp>
#include <wavescale/probe/recording.hpp>
#include <wavescale/report/study_pages.hpp>
#include <wavescale/study/diagnosis/comparison.hpp>

namespace wavescale::test {
namespace {

using fields::Container;

class SchemaWriter {
 public:
  /// `documents` names the schema of each free-form value that has one, by its key.
  explicit SchemaWriter(std::map<std::string_view, std::string> documents)
      : documents_(std::move(documents)) {}

  /// `place` is where the schema will lie in its file.
  Json schema_of(const fields::Ref& value, const std::string& place) {
    const fields::Ref::Target& target = value.target();
    if (const auto* object = std::get_if<fields::Object>(&target)) {
      return of_object(*object, place);
    }
    if (const auto* container = std::get_if<Container>(&target)) {
      return of_container(*container, place);
    }
    if (const auto* choice = std::get_if<fields::Choice>(&target)) {
      return {{"enum", std::vector(choice->names.begin(), choice->names.end())}};
    }
    if (const auto* number = std::get_if<double*>(&target)) {
      return {{"type", std::isnan(**number) ? Json{"number", "null"} : Json("number")}};
    }
    if (std::holds_alternative<Document*>(target)) {
      return Json::object();
    }
    const Json sample = fields::to_json(value);
    return {{"type", sample.is_number() ? "integer" : sample.type_name()}};
  }

 private:
  /// One that was written before is referred to.
  Json of_object(const fields::Object& object, const std::string& place) {
    if (const auto [first, is_new] = places_.emplace(object.fields, place); !is_new) {
      return {{"allOf", {{{"$ref", first->second}}}}};
    }
    Json schema{{"type", "object"}, {"required", Json::array()}, {"additionalProperties", false}};
    add_fields(schema, object, place, true);
    return schema;
  }

  void add_fields(Json& schema, const fields::Object& object, const std::string& place, bool required) {
    for (const fields::Field& field : object.fields(object.self)) {
      const auto* const container = std::get_if<Container>(&field.value.target());
      const bool always = required && (container == nullptr || container->kind != Container::Kind::optional);
      if (field.key.empty()) {
        const fields::Ref lender = container != nullptr ? item_of(*container) : field.value;
        add_fields(schema, std::get<fields::Object>(lender.target()), place, always);
        continue;
      }
      Json entry{{"description", fmt::format("{}.", field.meaning)}};
      entry.update(field.key == "schema"
                       ? Json{{"type", "integer"}, {"minimum", 1}, {"maximum", fields::to_json(field.value)}}
                       : schema_of(field.value, fmt::format("{}/properties/{}", place, field.key)));
      if (documents_.contains(field.key)) {
        entry["allOf"] = {{{"$ref", documents_.at(field.key)}}};
      }
      schema["properties"][std::string(field.key)] = entry;
      if (always) {
        schema["required"].push_back(field.key);
      }
    }
  }

  Json of_container(const Container& container, const std::string& place) {
    if (container.kind == Container::Kind::list) {
      return {{"type", "array"}, {"items", schema_of(item_of(container), place + "/items")}};
    }
    Json schema = schema_of(item_of(container), place);
    if (container.kind == Container::Kind::nullable && schema.contains("type")) {
      schema["type"] = {schema["type"], "null"};
    }
    return schema;
  }

  static fields::Ref item_of(const Container& container) {
    container.resize(container.self, 1);
    return container.item(container.self, 0);
  }

  std::map<std::string_view, std::string> documents_;
  std::map<Fields (*)(void*), std::string> places_;
};

template <typename Result>
Document schema_for(const char* title, const char* description,
                    std::map<std::string_view, std::string> documents = {}) {
  Result blank;
  Json schema{
      {"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", title}, {"description", description}};
  schema.update(SchemaWriter(std::move(documents)).schema_of(blank, "#"));
  return document_of(schema);
}

}  // namespace

std::map<std::string, Document> result_schemas() {
  return {
      {"result",
       schema_for<run::Result>("result.json", "What a wavescale run writes.",
                               {{"config", "run.schema.json"}, {"platform", "platform.schema.json"}})},
      {"replay-result", schema_for<run::ReplayResult>("replay", "What `wavescale replay --json` prints.")},
      {"analysis-result",
       schema_for<diagnosis::Analysis>("analyze", "What `wavescale analyze --json` prints.")},
      {"comparison-result",
       schema_for<diagnosis::Comparison>("compare", "The comparison.json of `wavescale compare`.")},
      {"samples-result",
       schema_for<probe::Samples>("record's samples", "The samples.json of `wavescale record`.")},
      {"record-result", schema_for<probe::Recording>("record.json", "What the probe writes.")},
      {"sweep-result", schema_for<sweep::Table>("results.json", "What a sweep writes.")},
      {"sensitivity-result",
       schema_for<sensitivity::Result>("sensitivity.json", "What `wavescale sensitivity` writes.")},
      {"validation-result",
       schema_for<calibration::Validation>("validation.json", "What `wavescale validate` writes.")},
      {"tuning-result", schema_for<tuning::Findings>("tuning.json", "What `wavescale tune` writes.")},
      {"intervals-result",
       schema_for<intervals::Summary>("intervals.json", "What `wavescale intervals` writes.")}};
}

}  // namespace wavescale::test
