#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wavescale {

std::string lower_case(std::string_view text);

/// Without white space at either end.
std::string_view trim(std::string_view text);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// At LF, or at CR in a text that has no LF. A line may end in a CR.
std::vector<std::string_view> split_lines(std::string_view text);

/// The pieces between runs of white space.
std::vector<std::string_view> split_words(std::string_view text);

/// The number that the whole text spells, if it does and the number fits.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const char* const end = std::to_address(text.end());
  const auto [stop, problem] = std::from_chars(std::to_address(text.begin()), end, value);
  return problem == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

/// Whether `typed` could be a slip for `name`.
bool resembles(std::string_view typed, std::string_view name);

/// Ends a message about an unknown name: `did you mean "x"?` if one is close, or else the list of known
/// names.
std::string suggest(std::string_view unknown, std::span<const std::string> known);

}  // namespace wavescale
