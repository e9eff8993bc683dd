#include <array>

#include <wavescale/base/error.hpp>
#include <wavescale/run/result_files.hpp>

namespace wavescale::run {
namespace {

struct Kind {
  std::string_view file;
  std::string_view command;
};

/// A study of sensitivity is a sweep too, so it comes first.
constexpr auto kinds = std::to_array<Kind>({{result_name, "run"},
                                            {"record.json", "record"},
                                            {tuning_name, "tune"},
                                            {validation_name, "validate"},
                                            {comparison_name, "compare"},
                                            {intervals_name, "intervals"},
                                            {sensitivity_name, "sensitivity"},
                                            {sweep_name, "sweep"}});

}  // namespace

void refuse_other_result(const std::filesystem::path& out, std::string_view own) {
  for (const auto& [file, command] : kinds) {
    if (std::error_code unreadable; !std::filesystem::exists(out / file, unreadable)) {
      continue;
    }
    if (file == own) {
      return;
    }
    throw InputError(
        R"(--out: "{}" has the {} of `wavescale {}`, and the two results would mix; name another folder)",
        out.string(), file, command);
  }
}

}  // namespace wavescale::run
