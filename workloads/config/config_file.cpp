#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/base/units.hpp>
#include <wavescale/workloads/config/config_file.hpp>
#include <wavescale/workloads/config/overrides.hpp>

namespace wavescale {
namespace {

constexpr double most_config_bytes = 0x1p24;

}  // namespace

Json load_config(const std::filesystem::path& file, std::span<const std::string> changes) {
  if (const std::string kind = lower_case(file.extension().string());
      kind == ".goal" || kind == ".wst" || kind == ".otf2") {
    throw InputError(
        R"({} is a {}, not a config; `wavescale replay` takes it, and so does a config's {{"workload": {{"kind": "replay", "file": ...}}}})",
        file.string(), kind == ".goal" ? "GOAL schedule" : "trace");
  }
  if (const auto bytes = static_cast<double>(File::for_reading(file).size()); bytes > most_config_bytes) {
    throw InputError("{} has {}, and a config at most {}", file.string(), as_size(bytes),
                     as_size(most_config_bytes));
  }
  Json config = parse_config(read_text(file), file.string());
  if (!config.is_object()) {
    throw InputError("{}: a config must be an object, in braces", file.string());
  }
  for (const std::string& change : changes) {
    apply_override(config, change);
  }
  return config;
}

}  // namespace wavescale
