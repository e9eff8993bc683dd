#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/pick_region.hpp>
#include <wavescale/load/region_names.hpp>

namespace wavescale {

std::size_t pick_region(std::span<const std::string> names, std::string_view text) {
  if (const auto same = std::ranges::find(names, text); same != names.end()) {
    return static_cast<std::size_t>(same - names.begin());
  }
  if (const auto number = parse_number<std::size_t>(text)) {
    if (*number >= names.size()) {
      throw InputError("there is no region {}; they are numbered from 0 to {}", *number, names.size() - 1);
    }
    return *number;
  }
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < names.size() && !text.empty(); ++index) {
    if (lower_case(names[index]).find(lower_case(text)) != std::string::npos) {
      found.push_back(index);
    }
  }
  const auto is_work = [&](std::size_t index) { return is_work_region(names[index]); };
  if (std::ranges::any_of(found, is_work)) {
    std::erase_if(found, std::not_fn(is_work));
  }
  if (found.empty()) {
    throw InputError("there is no region \"{}\"; {}", text, suggest(text, names));
  }
  if (found.size() > 1) {
    std::string list;
    for (const std::size_t index : found) {
      list += fmt::format("\n  {:>3}  {}", index, names[index]);
    }
    throw InputError("\"{}\" is part of {} regions' names; give more of one, or its number:{}", text,
                     found.size(), list);
  }
  return found.front();
}

std::size_t pick_region(const Archive& archive, std::string_view text) {
  return pick_region(region_names(archive), text);
}

std::vector<std::string> region_names(const Archive& archive) {
  std::vector<std::string> names(archive.regions().size());
  std::ranges::transform(archive.regions(), names.begin(), &RegionInfo::name);
  return names;
}

}  // namespace wavescale
