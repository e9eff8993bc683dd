#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace wavescale {

inline constexpr const char* exact_name = "exact";

/// Where a region's exact loads are kept beside an archive. Whatever the name holds, the file lies in exact/.
inline std::filesystem::path exact_file(const std::filesystem::path& folder, std::string_view region) {
  std::string name;
  for (const char letter : region) {
    const bool special = letter == '/' || letter == '%' || static_cast<unsigned char>(letter) < ' ';
    name += special ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return folder / exact_name / (name + ".npy");
}

}  // namespace wavescale
