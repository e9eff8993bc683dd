#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/base/units.hpp>
#include <wavescale/probe/recording.hpp>
#include <wavescale/report/entries.hpp>
#include <wavescale/run/result.hpp>

namespace wavescale::report {

namespace {

constexpr auto units = std::to_array<std::pair<Dimension, Unit>>({{Dimension::time, Unit::seconds},
                                                                  {Dimension::size, Unit::bytes},
                                                                  {Dimension::bandwidth, Unit::bandwidth},
                                                                  {Dimension::speed, Unit::speed}});

}  // namespace

std::optional<Quantity> as_quantity(const Entry& entry) {
  if (const auto* number = std::get_if<double>(&entry)) {
    return Quantity{*number};
  }
  for (const auto& [dimension, unit] : units) {
    try {
      return Quantity{parse_quantity(spell(entry), dimension), unit};
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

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

fields::Description describe_key(std::string_view key) {
  static const std::vector<fields::Description> of_results = [] {
    run::Result result;
    probe::Recording recording;
    std::vector<fields::Description> all = fields::describe(result);
    std::ranges::move(fields::describe(recording), std::back_inserter(all));
    return all;
  }();
  // A config's keys mean the same in any section. Text with a unit needs no entry.
  static const std::vector<fields::Description> of_configs{{"latency", Unit::seconds},
                                                           {"overhead", Unit::seconds},
                                                           {"send_overhead", Unit::seconds},
                                                           {"receive_overhead", Unit::seconds},
                                                           {"byte_overhead", Unit::seconds},
                                                           {"send_gap", Unit::seconds},
                                                           {"receive_gap", Unit::seconds},
                                                           {"bytes", Unit::bytes},
                                                           {"particle_bytes", Unit::bytes},
                                                           {"derived_type_bytes", Unit::bytes},
                                                           {"bandwidth", Unit::bandwidth},
                                                           {"row_bandwidth", Unit::bandwidth},
                                                           {"column_bandwidth", Unit::bandwidth},
                                                           {"global_bandwidth", Unit::bandwidth},
                                                           {"io_node_bandwidth", Unit::bandwidth},
                                                           {"total_bandwidth", Unit::bandwidth},
                                                           {"seed", Unit::index},
                                                           {"codec.nrmse", Unit::none, "NRMSE bound"},
                                                           {"codec.max_error", Unit::none, "error bound"},
                                                           {"codec.passes", Unit::none, "EZW passes"}};

  const std::string name(key.substr(key.rfind('.') + 1));
  const std::string whole = key.starts_with("regions.") ? "regions[]." + name : std::string(key);
  for (const auto& [known, wanted] :
       {std::pair(&of_results, whole), {&of_configs, whole}, {&of_configs, name}}) {
    if (const auto found = std::ranges::find(*known, wanted, &fields::Description::key);
        found != known->end()) {
      return *found;
    }
  }
  return {};
}

KeyedEntries entries_of(const Json& object) {
  KeyedEntries entries;
  for (const Json flat = flattened(object); const auto& item : flat.items()) {
    if (!item.value().is_null()) {
      entries.emplace_back(item.key(), entry_of(item.value()));
    }
  }
  return entries;
}

Table entries_table(std::string title, const KeyedEntries& entries, int digits) {
  Table table{.title = std::move(title), .columns = {{"key"}, {"value"}}};
  for (const auto& [key, entry] : entries) {
    const auto* number = std::get_if<double>(&entry);
    table.rows.push_back({{key, number ? show(*number, describe_key(key).unit, digits) : spell(entry)}});
  }
  return table;
}

}  // namespace wavescale::report
