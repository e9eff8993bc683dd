#pragma once

#include <optional>

#include <nlohmann/json.hpp>

#include <wavescale/options/json_text.hpp>

namespace wavescale::cli {

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace wavescale::cli
