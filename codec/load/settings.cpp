#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/settings.hpp>

namespace wavescale {
namespace {

constexpr std::array<std::string_view, 6> bound_names{"lossless",  "nrmse",     "max_error",
                                                      "abs_error", "rel_error", "passes"};
constexpr std::array<std::string_view, 2> scheme_names{"default", "ezw"};
constexpr std::array<std::string_view, 3> preset_names{"fast", "default", "best"};

std::string spell(std::string_view key, Spelling spelling) {
  std::string name(key);
  if (spelling == Spelling::config) {
    return "codec." + name;
  }
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

template <typename Choice>
Choice choose(const std::optional<std::string>& typed, std::span<const std::string_view> names,
              const std::string& setting) {
  const auto found = std::ranges::find(names, lower_case(trim(typed.value_or("default"))));
  if (found == names.end()) {
    const std::vector<std::string> known(names.begin(), names.end());
    throw InputError("{}: \"{}\" is unknown; {}", setting, *typed, suggest(*typed, known));
  }
  return static_cast<Choice>(found - names.begin());
}

std::size_t count_up_to(std::int64_t count, std::int64_t most, const std::string& setting) {
  if (count < 1 || count > most) {
    throw InputError("{}: {} is not between 1 and {}", setting, count, most);
  }
  return static_cast<std::size_t>(count);
}

Bound only_bound(const SettingsRequest& request, Spelling spelling) {
  using enum Bound::Kind;
  std::vector<Bound> given;
  std::vector<std::string> all;
  const auto offer = [&](Bound::Kind kind, bool present, std::optional<double> value) {
    all.push_back(spell(name_of(kind), spelling));
    if (present) {
      given.push_back({kind, value.value_or(0)});
    }
  };
  offer(nrmse, request.nrmse.has_value(), request.nrmse);
  offer(max_error, request.max_error.has_value(), request.max_error);
  offer(abs_error, request.abs_error.has_value(), request.abs_error);
  offer(rel_error, request.rel_error.has_value(), request.rel_error);
  offer(lossless, request.lossless, {});
  offer(none, request.passes.has_value(), {});
  if (given.empty()) {
    throw InputError("a bound is needed: give one of {} (the last for the ezw scheme)", fmt::join(all, ", "));
  }
  if (given.size() > 1) {
    throw InputError("{} and {} cannot be combined: give one bound", spell(name_of(given[0].kind), spelling),
                     spell(name_of(given[1].kind), spelling));
  }
  return given.front();
}

void check_value(const Bound& bound, Spelling spelling) {
  using enum Bound::Kind;
  if (bound.kind == lossless || bound.kind == none) {
    return;
  }
  const std::string setting = spell(name_of(bound.kind), spelling);
  if (!std::isfinite(bound.value) || bound.value <= 0) {
    throw InputError("{}: {} is not a positive number; for no error use {}", setting, bound.value,
                     spell("lossless", spelling));
  }
  if (bound.kind != abs_error && bound.value >= 1) {
    throw InputError("{}: {} is not a fraction below 1; 1% is 0.01", setting, bound.value);
  }
}

void check_scheme(const Settings& settings, Spelling spelling) {
  using enum Bound::Kind;
  const std::string bound = spell(name_of(settings.bound.kind), spelling);
  if (settings.scheme != Scheme::ezw) {
    if (settings.bound.kind == none) {
      throw InputError("{} belongs to the ezw scheme: set {} to ezw", bound, spell("scheme", spelling));
    }
  } else if (settings.bound.kind == lossless || settings.bound.kind == rel_error) {
    throw InputError("{}: the ezw scheme cannot promise this; the default scheme can", bound);
  } else if (settings.preset != Preset::standard) {
    throw InputError("{}: the ezw scheme has no presets", spell("preset", spelling));
  }
}

}  // namespace

Settings validate_settings(const SettingsRequest& request, Spelling spelling) {
  Settings settings{.scheme = choose<Scheme>(request.scheme, scheme_names, spell("scheme", spelling)),
                    .preset = choose<Preset>(request.preset, preset_names, spell("preset", spelling)),
                    .step_summary = request.step_summary};
  settings.bound = only_bound(request, spelling);
  check_value(settings.bound, spelling);
  check_scheme(settings, spelling);
  if (request.passes) {
    settings.passes = static_cast<int>(count_up_to(*request.passes, max_passes, spell("passes", spelling)));
  }
  if (request.rows_per_process) {
    settings.rows_per_process =
        count_up_to(*request.rows_per_process, max_rows_per_process, spell("rows_per_process", spelling));
  }
  return settings;
}

void check_settings(const Settings& settings) {
  using enum Bound::Kind;
  const auto value_if = [&](Bound::Kind kind) {
    return settings.bound.kind == kind ? std::optional(settings.bound.value) : std::nullopt;
  };
  const auto count_if = [](bool given, auto count) {
    return given ? std::optional(static_cast<std::int64_t>(count)) : std::nullopt;
  };
  validate_settings({.nrmse = value_if(nrmse),
                     .max_error = value_if(max_error),
                     .abs_error = value_if(abs_error),
                     .rel_error = value_if(rel_error),
                     .lossless = settings.bound.kind == lossless,
                     .scheme = std::string(name_of(settings.scheme)),
                     .preset = std::string(name_of(settings.preset)),
                     .passes = count_if(settings.bound.kind == none || settings.passes != 0, settings.passes),
                     .rows_per_process = count_if(settings.rows_per_process != 0, settings.rows_per_process)},
                    Spelling::config);
}

std::string_view name_of(Bound::Kind kind) {
  return bound_names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Scheme scheme) {
  return scheme_names.at(static_cast<std::size_t>(scheme));
}

std::string_view name_of(Preset preset) {
  return preset_names.at(static_cast<std::size_t>(preset));
}

}  // namespace wavescale
