#include <cmath>
#include <limits>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <wavescale/base/rounding.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/run/expectations.hpp>
#include <wavescale/run/result.hpp>

namespace wavescale::run {
namespace {

using Figures = std::map<std::string, double>;

/// An item of a list goes by its index, and by its name if it has one.
void collect(const Json& json, const std::string& key, Figures& figures) {
  if (key == "schema" || key == "config" || key == "machine") {
    return;
  }
  if (json.is_number() || json.is_null()) {
    figures[key] = json.is_null() ? NAN : json.get<double>();
  }
  if (!json.is_structured()) {
    return;
  }
  const std::string prefix = key.empty() ? "" : key + ".";
  for (const auto& item : json.items()) {
    collect(item.value(), prefix + item.key(), figures);
    if (json.is_array() && item.value().contains("name")) {
      collect(item.value(), prefix + canonical_key(item.value()["name"].get<std::string>()), figures);
    }
  }
}

Figures figures_of(const Result& result) {
  Figures figures;
  collect(fields::json_of(result), "", figures);
  return figures;
}

std::string suggest_figure(const std::string& key, std::span<const std::string> known, const Result& result) {
  std::vector<std::string> names;
  names.reserve(result.regions.size());
  for (const RegionResult& region : result.regions) {
    names.push_back(canonical_key(region.name));
  }
  const auto parts = split(key, '.');
  if (parts.size() == 3 && parts[0] == "regions" && std::ranges::count(names, parts[1]) == 0) {
    return "for the region, " + suggest(parts[1], names);
  }
  return suggest(key, known);
}

/// To four digits, or to as many as keep it on its side of the limit.
double shown_beside(double value, double limit) {
  for (int digits = 4; digits < std::numeric_limits<double>::max_digits10; ++digits) {
    const double shown = std::trunc(value) == value ? value : rounded(value, digits);
    if (shown != limit && (shown < limit) == (value < limit)) {
      return shown;
    }
  }
  return value;
}

}  // namespace

void check_figures_exist(const Options& options, const Result& blank) {
  std::vector<std::string> known;
  for (const auto& [key, value] : figures_of(blank)) {
    known.push_back(key);
  }
  for (const std::string& key : options.keys()) {
    if (!std::ranges::binary_search(known, key)) {
      options.refuse(key, "a result has no such figure; " + suggest_figure(key, known, blank));
    }
  }
}

std::vector<Expectation> read_expectations(const Options& options) {
  std::vector<Expectation> expectations;
  for (const std::string& key : options.keys()) {
    const Options limits = options.object(key);
    const auto limit = [&](std::string_view end, double open) {
      return limits.has(end) ? limits.number(end, {}) : open;
    };
    expectations.push_back({key, {limit("min", Limits().min), limit("max", Limits().max)}});
    limits.check_all_read();
    if (limits.keys().empty() || expectations.back().limits.min > expectations.back().limits.max) {
      options.refuse(key, R"(give a "min", a "max", or both in that order of size)");
    }
  }
  return expectations;
}

std::vector<std::string> unmet_expectations(std::span<const Expectation> expectations, const Result& result) {
  const Figures figures = figures_of(result);
  std::vector<std::string> unmet;
  for (const auto& [key, limits] : expectations) {
    const auto figure = figures.find(key);
    if (figure == figures.end() || std::isnan(figure->second)) {
      unmet.push_back(fmt::format("{} has no value in this run", key));
    } else if (figure->second < limits.min) {
      unmet.push_back(fmt::format("{} is {}, below the expected minimum {}", key,
                                  shown_beside(figure->second, limits.min), limits.min));
    } else if (figure->second > limits.max) {
      unmet.push_back(fmt::format("{} is {}, above the expected maximum {}", key,
                                  shown_beside(figure->second, limits.max), limits.max));
    }
  }
  return unmet;
}

}  // namespace wavescale::run
