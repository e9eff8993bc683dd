#include <algorithm>

#include <fmt/format.h>

#include <wavescale/base/text.hpp>
#include <wavescale/report/load/call_paths.hpp>
#include <wavescale/report/markup.hpp>

namespace wavescale::report {
namespace {

constexpr std::size_t longest_name = 120;
constexpr std::size_t shortest_word = 32;

/// The name without the number that tells it from a namesake.
std::string_view without_number(std::string_view name) {
  const std::size_t mark = name.rfind(" #");
  return mark != std::string_view::npos &&
                 name.find_first_not_of("0123456789", mark + 2) == std::string_view::npos
             ? name.substr(0, mark)
             : name;
}

}  // namespace

std::string short_name(std::string_view region) {
  std::string name(region);
  for (std::size_t most = longest_name; count_letters(name) > longest_name && most >= shortest_word; --most) {
    std::vector<std::string> words;
    for (const std::string_view word : split_words(region)) {
      const bool stays = word.starts_with('(') || count_letters(word) <= most;
      words.push_back(stays ? std::string(word) : fmt::format("…{}", last_letters(word, most - 1)));
    }
    name = fmt::format("{}", fmt::join(words, " "));
  }
  return shortened(name, 2 * longest_name);
}

std::optional<Table> call_paths_of(const Subject& subject, std::string_view region) {
  if (!subject.recording) {
    return std::nullopt;
  }
  const std::vector<probe::RecordedRegion>& all = subject.recording->regions;
  const auto found = std::ranges::find(all, region, &probe::RecordedRegion::name);
  if (found == all.end() || (!found->at && !found->from)) {
    return std::nullopt;
  }
  Table table{
      .title = "Where it is", .caption = "Each call path has its innermost function first.", .wide = true};
  table.rows.emplace_back();
  for (const auto& [heading, path] :
       {std::pair("called at", &found->at), {"begins after", &found->from}, {"ends at", &found->to}}) {
    if (*path) {
      table.columns.push_back({heading});
      table.rows.front().entries.emplace_back(fmt::format("{}", fmt::join(**path, "\n")));
    }
  }
  const auto namesakes = std::ranges::count(
      all, without_number(region), [](const probe::RecordedRegion& one) { return without_number(one.name); });
  if (namesakes > 1) {
    table.caption += fmt::format(
        " {} regions have this name and different call paths; “#2” and so on tell them apart.", namesakes);
  }
  return table;
}

bool lacks_lines(const probe::Recording& recording) {
  bool has_frames = false;
  for (const probe::RecordedRegion& region : recording.regions) {
    for (const std::string& frame : region.at.value_or(region.to.value_or(std::vector<std::string>()))) {
      // A frame ends with its file and line, or else with its offset in a binary.
      const bool has_offset = frame.find("+0x") != std::string::npos;
      if (!has_offset && frame.ends_with(')')) {
        return false;
      }
      has_frames = has_frames || has_offset;
    }
  }
  return has_frames;
}

}  // namespace wavescale::report
