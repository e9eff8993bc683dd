#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/base/units.hpp>

namespace wavescale {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr auto time_units = std::to_array<Unit>(
    {{"ps", 1e-12}, {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600}});
constexpr auto micro_spellings = std::to_array<Unit>({{"\u00B5s", 1e-6}, {"\u03BCs", 1e-6}});
constexpr auto decimal_prefixes =
    std::to_array<Unit>({{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}, {"P", 1e15}});
constexpr auto binary_prefixes =
    std::to_array<Unit>({{"", 1}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}});

std::optional<double> factor_of(std::string_view name, std::span<const Unit> units,
                                std::span<const Unit> more_units = {}) {
  for (const auto table : {units, more_units}) {
    for (const Unit& unit : table) {
      if (lower_case(unit.name) == lower_case(name)) {
        return unit.factor;
      }
    }
  }
  return std::nullopt;
}

bool strip_suffix(std::string_view& unit, std::initializer_list<std::string_view> suffixes) {
  const std::string lowered = lower_case(unit);
  const auto* found = std::ranges::find_if(suffixes, [&](auto suffix) { return lowered.ends_with(suffix); });
  if (found != suffixes.end()) {
    unit.remove_suffix(found->size());
  }
  return found != suffixes.end();
}

std::optional<double> size_factor(std::string_view unit) {
  const bool small_b = unit.ends_with('b');
  const bool bits = strip_suffix(unit, {"bit", "bits"});
  if (!bits && !strip_suffix(unit, {"bytes", "byte", "b"})) {
    return std::nullopt;
  }
  if (small_b && unit == lower_case(unit)) {
    throw InputError(R"("{0}b" could be bytes or bits: write "{0}B" or "{0}bit")", unit);
  }
  const auto prefix = factor_of(unit, decimal_prefixes, binary_prefixes);
  return prefix && (bits || small_b) ? *prefix / 8 : prefix;
}

std::optional<double> unit_factor(std::string_view unit, Dimension dimension) {
  switch (dimension) {
    case Dimension::time:
      return factor_of(unit, time_units, micro_spellings);
    case Dimension::size:
      return size_factor(unit);
    case Dimension::bandwidth:
      return strip_suffix(unit, {"/s", "ps"}) ? size_factor(unit) : std::nullopt;
    case Dimension::speed:
      return strip_suffix(unit, {"flop/s", "flops", "f"}) ? factor_of(unit, decimal_prefixes) : std::nullopt;
  }
  return std::nullopt;
}

struct Spelling {
  std::string_view example;
  std::span<const Unit> units;
  std::string_view suffix;
};

constexpr auto spellings =
    std::to_array<Spelling>({{R"(a time such as "3.3us")", time_units, ""},
                             {R"(a size such as "64KiB")", binary_prefixes, "B"},
                             {R"(a bandwidth such as "175MB/s")", decimal_prefixes, "B/s"},
                             {R"(a speed such as "2.8GF")", decimal_prefixes, "F"}});

}  // namespace

double parse_quantity(std::string_view text, Dimension dimension) {
  text = trim(text);
  double number = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, problem] = std::from_chars(std::to_address(text.begin()), end, number);
  std::string_view unit = trim({stop, end});
  // Typeset text has a no-break space, a thin one, or one that is both.
  for (const std::string_view space : {"\u00A0", "\u2007", "\u2009", "\u202F"}) {
    unit = trim(unit.substr(unit.starts_with(space) ? space.size() : 0));
    unit = trim(unit.substr(0, unit.size() - (unit.ends_with(space) ? space.size() : 0)));
  }
  const auto factor = unit.empty() ? 1.0 : unit_factor(unit, dimension);
  if (problem != std::errc() || !factor || !std::isfinite(number * *factor)) {
    throw InputError(R"("{}" is not {})", text, spellings.at(static_cast<std::size_t>(dimension)).example);
  }
  return number * *factor;
}

std::string format_quantity(double value, Dimension dimension) {
  const Spelling& spelling = spellings.at(static_cast<std::size_t>(dimension));
  const double magnitude = value == 0 ? 1 : std::abs(value);
  Unit fitting = spelling.units.front();
  for (const Unit& unit : spelling.units) {
    if (magnitude >= unit.factor) {
      fitting = unit;
    }
  }
  const double scaled = value / fitting.factor;
  return std::abs(scaled) >= 100 ? fmt::format("{:.0f} {}{}", scaled, fitting.name, spelling.suffix)
                                 : fmt::format("{:.3g} {}{}", scaled, fitting.name, spelling.suffix);
}

std::string format_count(std::uint64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", format_count(count / 1000), count % 1000);
}

}  // namespace wavescale
