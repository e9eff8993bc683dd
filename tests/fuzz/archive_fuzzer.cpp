#include "archive_fuzzer.hpp"

#include <algorithm>

#include <wavescale/base/error.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/format.hpp>

namespace wavescale::test {
namespace {

/// A few bytes can rightly stand for a huge constant matrix, which would only slow the search.
constexpr std::size_t most_cells = 1 << 16;

/// Takes up to `size` bytes from the front, and returns them without their checksum.
Bytes take_content(ByteView& bytes, std::size_t size) {
  const ByteView sealed = bytes.first(std::min(size, bytes.size()));
  bytes = bytes.subspan(sealed.size());
  const ByteView content = sealed.first(sealed.size() - std::min(checksum_bytes, sealed.size()));
  return {content.begin(), content.end()};
}

Bytes repaired(ByteView bytes) {
  Header header = decode_header(seal_header(take_content(bytes, header_size(bytes))));
  Bytes parts;
  std::size_t number = 0;
  for (RegionHeader& region : header.regions) {
    for (std::uint64_t& size : region.part_sizes) {
      const Bytes part = seal_part(take_content(bytes, size), number++);
      size = part.size();
      parts.insert(parts.end(), part.begin(), part.end());
    }
  }
  Bytes archive = encode_header(header);
  archive.insert(archive.end(), parts.begin(), parts.end());
  return archive;
}

}  // namespace

bool read_repaired(ByteView bytes) {
  try {
    const Archive archive(repaired(bytes));
    if (archive.ranks() * archive.steps() > most_cells / archive.regions().size()) {
      return false;
    }
    const Selection corner{Interval{archive.ranks() / 2, archive.ranks()},
                           Interval{archive.steps() / 2, archive.steps()}, 1};
    archive.read(archive.regions().size() - 1, corner);
    archive.verify();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace wavescale::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  wavescale::test::read_repaired(std::as_bytes(std::span(data, size)));
  return 0;
}
