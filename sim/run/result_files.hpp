// The file that stands for each kind of result. A folder holds one kind, since they share other names.
#pragma once

#include <filesystem>
#include <string_view>

namespace wavescale::run {

inline constexpr const char* result_name = "result.json";
inline constexpr const char* sweep_name = "results.json";
inline constexpr const char* sensitivity_name = "sensitivity.json";
inline constexpr const char* tuning_name = "tuning.json";
inline constexpr const char* intervals_name = "intervals.json";
inline constexpr const char* validation_name = "validation.json";
inline constexpr const char* comparison_name = "comparison.json";
inline constexpr const char* archive_name = "load.wsl";
inline constexpr const char* trace_name = "trace.wst";
/// Every kind has one.
inline constexpr const char* report_name = "report.html";

/// Throws InputError if the folder holds another kind of result than `own`, which is one of those names.
void refuse_other_result(const std::filesystem::path& out, std::string_view own);

}  // namespace wavescale::run
