#include <algorithm>
#include <set>

#include <wavescale/base/error.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/segment_format.hpp>

#include "fuzzers.hpp"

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

/// Takes a header and its parts from the front, and notes its regions.
Bytes take_segment(ByteView& bytes, std::set<std::string>& regions) {
  Header header = decode_header(seal_header(take_content(bytes, header_size(bytes))));
  Bytes parts;
  std::size_t number = 0;
  for (RegionHeader& region : header.regions) {
    regions.insert(region.name);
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

Bytes repaired(ByteView bytes) {
  std::set<std::string> regions;
  // A lead-in has a zero where a header has its length.
  if (bytes.size() < lead_in_bytes || bytes[archive_magic.size() + 1] != std::byte{0}) {
    return take_segment(bytes, regions);
  }
  bytes = bytes.subspan(lead_in_bytes);
  ByteWriter segments;
  for (std::size_t segment = 0; !bytes.empty(); ++segment) {
    segments.put_raw(take_segment(bytes, regions));
    segments.put_raw(seal_part(take_content(bytes, trailer_bytes(regions.size())), segment));
  }
  ByteWriter archive;
  archive.put_raw(encode_lead_in(lead_in_bytes + segments.size()));
  archive.put_raw(segments.view());
  return archive.take();
}

}  // namespace

bool fuzz_archive(ByteView bytes) {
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
