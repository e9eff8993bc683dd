// What a chart calls a sweep's keys and their values.
#pragma once

#include <map>
#include <optional>
#include <string>

#include <wavescale/report/page.hpp>

namespace wavescale::report {

struct Quantity {
  double value = 0;
  Unit unit = Unit::none;
};

/// A number, or text such as "3.3us" or "175MB/s".
std::optional<Quantity> as_quantity(const Entry& entry);

class Labels {
 public:
  void add(std::string_view key_or_value, std::string label);

  std::string of_key(const std::string& key) const;
  std::string of_value(const std::string& key, const Entry& value) const;
  /// A name speaks for itself, as "bgl" does, and anything else gets its key: "ranks 512".
  std::string of_setting(const std::string& key, const Entry& value) const;

 private:
  std::optional<std::string> given(std::string_view key_or_value) const;

  std::map<std::string, std::string> given_;
};

}  // namespace wavescale::report
