#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <xxhash.h>

#include <wavescale/base/files.hpp>
#include <wavescale/study/sweep/digest.hpp>

namespace wavescale::sweep {
namespace {

std::string shortened(std::uint64_t hash) {
  return fmt::format("{:012x}", hash >> 16U);
}

std::uint64_t with_file(std::uint64_t hash, const std::filesystem::path& path) {
  constexpr std::uint64_t block_bytes = 1U << 20U;
  const File file = File::for_reading(path);
  Bytes block;
  for (std::uint64_t offset = 0; offset < file.size(); offset += block_bytes) {
    block.resize(std::min(block_bytes, file.size() - offset));
    file.read_at(offset, block);
    hash = XXH3_64bits_withSeed(block.data(), block.size(), hash);
  }
  return hash;
}

}  // namespace

std::string digest_of(const Json& json) {
  const std::string text = nlohmann::json(json).dump();
  return shortened(XXH3_64bits(text.data(), text.size()));
}

std::string digest_of_files(std::span<const std::string> files, const std::filesystem::path& folder) {
  std::uint64_t hash = 0;
  for (const std::string& file : files) {
    hash = with_file(hash, folder / file);
  }
  return shortened(hash);
}

}  // namespace wavescale::sweep
