#include <algorithm>

#include <wavescale/load/part_store.hpp>

namespace wavescale {

PartStore::PartStore(const std::filesystem::path& path)
    : name_(path.string()), source_(File::for_reading(path)) {
  blaming_archive([&] { read_header(std::get<File>(source_).size()); });
}

PartStore::PartStore(Bytes bytes) : name_("archive"), source_(std::move(bytes)) {
  blaming_archive([&] { read_header(std::get<Bytes>(source_).size()); });
}

Bytes PartStore::part(std::size_t number) const {
  return unseal_part(read(offsets_[number], offsets_[number + 1] - offsets_[number]), number);
}

void PartStore::read_header(std::uint64_t size) {
  offsets_.push_back(header_size(read(0, std::min<std::uint64_t>(size, header_prefix_bytes))));
  if (offsets_.back() > size) {
    throw InputError("it is cut short or damaged: it has {} bytes, and its header alone should have {}", size,
                     offsets_.back());
  }
  header_ = decode_header(read(0, offsets_.back()));
  for (const RegionHeader& region : header_.regions) {
    for (const std::uint64_t part_size : region.part_sizes) {
      offsets_.push_back(std::min(offsets_.back() + part_size, std::uint64_t{1} << 63U));
    }
  }
  if (offsets_.back() > size) {
    throw InputError("it is cut short: it has {} of its {} bytes", size, offsets_.back());
  }
  if (offsets_.back() < size) {
    throw InputError("it is damaged: {} bytes follow its last part", size - offsets_.back());
  }
}

Bytes PartStore::read(std::uint64_t offset, std::uint64_t size) const {
  if (const auto* memory = std::get_if<Bytes>(&source_)) {
    const ByteView bytes = ByteView(*memory).subspan(offset, size);
    return {bytes.begin(), bytes.end()};
  }
  Bytes bytes(size);
  std::get<File>(source_).read_at(offset, bytes);
  return bytes;
}

}  // namespace wavescale
