#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/support/shell.hpp>

namespace wavescale::test {

/// What a command prints when given --json. Throws Error, with its complaint, if it fails.
inline nlohmann::json json_of(const ScratchDir& folder, const std::string& command) {
  const Outcome outcome = shell(folder, command + " --json");
  if (outcome.status != 0) {
    throw Error("`{}` ended with status {}: {}", command, outcome.status, outcome.err);
  }
  return nlohmann::json::parse(outcome.out);
}

/// The result of `wavescale run` on this config, which leaves its files in `out`.
inline nlohmann::json result_of(const ScratchDir& folder, std::string_view config,
                                std::string_view arguments = "") {
  folder.write("run.json", config);
  return json_of(folder, fmt::format("wavescale run run.json --out out {}", arguments));
}

}  // namespace wavescale::test
