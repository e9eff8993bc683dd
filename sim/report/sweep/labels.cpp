#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <wavescale/report/entries.hpp>
#include <wavescale/report/sweep/labels.hpp>
#include <wavescale/workloads/config/json_text.hpp>

namespace wavescale::report {
void Labels::add(std::string_view key_or_value, std::string label) {
  given_[canonical_key(key_or_value)] = std::move(label);
}

void Labels::tell_apart(const std::vector<std::string>& keys) {
  std::vector<std::string> labels(keys.size());
  std::ranges::transform(keys, labels.begin(), [&](const std::string& key) { return of_key(key); });
  for (std::size_t index = 0; index < keys.size(); ++index) {
    if (std::ranges::count(labels, labels[index]) > 1 && !given(keys[index])) {
      add(keys[index], keys[index]);
    }
  }
}

std::optional<std::string> Labels::given(std::string_view key_or_value) const {
  const auto found = given_.find(canonical_key(key_or_value));
  return found == given_.end() ? std::nullopt : std::optional(found->second);
}

std::string Labels::of_key(const std::string& key) const {
  if (const std::string_view usual = describe_key(key).label; !usual.empty()) {
    return given(key).value_or(std::string(usual));
  }
  // These say nothing without the word before them.
  constexpr auto qualifiers =
      std::to_array<std::string_view>({"times", "add", "kind", "name", "base", "file"});
  const std::size_t dot = key.starts_with("regions.") ? key.find('.') : key.rfind('.');
  const bool qualified =
      dot != std::string::npos && dot > 0 && std::ranges::count(qualifiers, key.substr(dot + 1)) > 0;
  std::string label = key.substr(dot + 1);
  if (qualified) {
    const std::size_t begin = key.rfind('.', dot - 1) + 1;
    const std::string owner = key.substr(begin, dot - begin);
    label =
        label == "add" ? "added " + owner : fmt::format("{} {}", owner, label == "times" ? "factor" : label);
  }
  if (label.ends_with("_s")) {
    label.erase(label.size() - 2);
  }
  std::ranges::replace(label, '_', ' ');
  return given(key).value_or(label);
}

std::string Labels::of_value(const std::string& key, const Entry& value) const {
  return given(spell(value, Unit::index)).value_or(spell(value, describe_key(key).unit));
}

std::string Labels::of_setting(const std::string& key, const Entry& value) const {
  const std::string text = spell(value, Unit::index);
  const bool is_name = given(text) || (!as_quantity(value) && text != "true" && text != "false");
  return is_name ? of_value(key, value) : fmt::format("{} {}", of_key(key), of_value(key, value));
}

}  // namespace wavescale::report
