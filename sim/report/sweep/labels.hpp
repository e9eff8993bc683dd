// What a chart calls a sweep's keys and their values.
#pragma once

#include <map>
#include <optional>
#include <string>

#include <wavescale/report/entries.hpp>

namespace wavescale::report {

class Labels {
 public:
  void add(std::string_view key_or_value, std::string label);
  /// Those that would share a label get their whole key.
  void tell_apart(const std::vector<std::string>& keys);

  std::string of_key(const std::string& key) const;
  std::string of_value(const std::string& key, const Entry& value) const;
  /// A name speaks for itself, as "bgl" does, and anything else gets its key: "ranks 512".
  std::string of_setting(const std::string& key, const Entry& value) const;

 private:
  std::optional<std::string> given(std::string_view key_or_value) const;

  std::map<std::string, std::string> given_;
};

}  // namespace wavescale::report
