#include <algorithm>

#include <wavescale/load/part_store.hpp>

namespace wavescale {

std::uint64_t ArchiveSource::size() const {
  return std::visit([](const auto& bytes) -> std::uint64_t { return bytes.size(); }, bytes_);
}

Bytes ArchiveSource::read(std::uint64_t offset, std::uint64_t size) const {
  if (const auto* memory = std::get_if<Bytes>(&bytes_)) {
    const ByteView bytes = ByteView(*memory).subspan(offset, size);
    return {bytes.begin(), bytes.end()};
  }
  Bytes bytes(size);
  std::get<File>(bytes_).read_at(offset, bytes);
  return bytes;
}

PartStore::PartStore(const ArchiveSource& source, std::uint64_t begin, std::uint64_t limit)
    : source_(&source) {
  const std::uint64_t header_bytes =
      header_size(source.read(begin, std::min<std::uint64_t>(limit - begin, header_prefix_bytes)));
  if (header_bytes > limit - begin) {
    throw InputError("it is cut short or damaged: it has {} bytes, and its header alone should have {}",
                     limit, begin + header_bytes);
  }
  header_ = decode_header(source.read(begin, header_bytes));
  offsets_.push_back(begin + header_bytes);
  for (const RegionHeader& region : header_.regions) {
    for (const std::uint64_t part_size : region.part_sizes) {
      offsets_.push_back(std::min(offsets_.back() + part_size, std::uint64_t{1} << 63U));
    }
  }
  if (end() > limit) {
    throw InputError("it is cut short: it has {} of its {} bytes", limit, end());
  }
}

Bytes PartStore::part(std::size_t number) const {
  return unseal_part(source_->read(offsets_[number], offsets_[number + 1] - offsets_[number]), number);
}

}  // namespace wavescale
