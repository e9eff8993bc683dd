// What the commands for load archives share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include <wavescale/cli/command.hpp>
#include <wavescale/load/archive.hpp>

namespace wavescale::cli {

struct ArchiveOptions {
  bool json = false;
  std::optional<std::int64_t> threads;

  Option json_option() { return {"--json", &json, "Print JSON instead of text"}; }
  Option threads_option() { return {"--threads", &threads, "Threads to use; by default one for each core"}; }
  /// 0 for one on each core. Throws InputError.
  unsigned thread_count() const;
};

/// The named region, or the only one. Throws InputError.
std::size_t choose_region(const Archive& archive, const std::optional<std::string>& name);

/// "A:B", "A:", ":B", or "A" for that one alone. Throws InputError.
Interval parse_interval(const std::optional<std::string>& text, std::size_t all, std::string_view option);

/// If its writer was stopped in the middle of a flush.
void warn_if_unfinished(const Archive& archive);

/// Throws InputError if writing the output would replace the input.
void refuse_overwriting(const std::string& input, const std::string& output);

/// Such as "nrmse 0.001, default scheme, fast preset".
std::string describe_codec(const Settings& settings);
/// Such as "512 ranks x 500 steps".
std::string describe_shape(std::size_t ranks, std::size_t steps);
/// Such as "31.2 kB for 2.05 MB of float64, ratio 65.6".
std::string describe_size(const Archive& archive);

/// The shape, the sizes and the settings.
nlohmann::ordered_json archive_json(const Archive& archive);
nlohmann::ordered_json region_json(const std::string& name, const Figures& figures);
/// Numbers that are not finite become null.
void print_json(const nlohmann::ordered_json& json);

}  // namespace wavescale::cli
