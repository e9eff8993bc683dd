#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace wavescale {

inline constexpr const char* exact_name = "exact";

/// A file's name, whatever the region's holds.
inline std::string exact_file_name(std::string_view region) {
  constexpr std::size_t longest = 220;  // of the usual 255 bytes, a draft's name needs some
  std::string name;
  for (const char letter : region) {
    const bool special = letter == '/' || letter == '%' || static_cast<unsigned char>(letter) < ' ';
    name += special ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  if (name.size() > longest) {
    std::uint64_t hash = 0xCBF29CE484222325U;  // FNV-1a
    for (const char letter : region) {
      hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3U;
    }
    std::size_t kept = longest - 20;
    while ((static_cast<unsigned char>(name[kept]) & 0xC0U) == 0x80U && kept > 0) {
      --kept;  // to the start of a UTF-8 character
    }
    name = fmt::format("{}%%{:016x}", name.substr(0, kept), hash);
  }
  return name + ".npy";
}

/// Where a region's exact loads are kept beside an archive.
inline std::filesystem::path exact_file(const std::filesystem::path& folder, std::string_view region) {
  return folder / exact_name / exact_file_name(region);
}

}  // namespace wavescale
