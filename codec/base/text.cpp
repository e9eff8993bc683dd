#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include <fmt/ranges.h>

#include <wavescale/base/text.hpp>

namespace wavescale {
namespace {

constexpr std::string_view white_space = " \t\r\n";

/// Letters added, dropped, changed or swapped with a neighbour.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1), above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return lowered;
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  return text.substr(0, text.find_last_not_of(white_space) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  return split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n');
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.push_back(text.substr(0, text.find_first_of(white_space)));
  }
  return words;
}

bool resembles(std::string_view typed, std::string_view name) {
  return edit_distance(lower_case(typed), lower_case(name)) <=
         std::max<std::size_t>(1, (name.size() + 1) / 3);
}

std::string suggest(std::string_view unknown, std::span<const std::string> known) {
  const std::string typed = lower_case(unknown);
  const auto distance = [&](const std::string& name) { return edit_distance(typed, lower_case(name)); };
  const auto closest = std::ranges::min_element(known, {}, distance);
  if (closest != known.end() && resembles(unknown, *closest)) {
    return fmt::format("did you mean \"{}\"?", *closest);
  }
  const auto listed = known.first(std::min<std::size_t>(known.size(), 30));
  return fmt::format("choose from {}{}", fmt::join(listed, ", "),
                     listed.size() < known.size() ? ", ..." : "");
}

}  // namespace wavescale
