#include <wavescale/base/bytes.hpp>
#include <wavescale/base/error.hpp>

namespace wavescale {

void ByteWriter::put_varint(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) {
    bytes_.push_back(static_cast<std::byte>(value | 0x80U));
  }
  bytes_.push_back(static_cast<std::byte>(value));
}

void ByteWriter::put_raw(ByteView bytes) {
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

void ByteWriter::put_block(ByteView bytes) {
  put_varint(bytes.size());
  put_raw(bytes);
}

std::uint64_t ByteReader::get_varint() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = get<std::uint8_t>();
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      return value;
    }
  }
  throw InputError("the data is corrupt: a number runs past 64 bits");
}

ByteView ByteReader::get_raw(std::size_t size) {
  if (size > rest_.size()) {
    throw InputError("the data is cut short: {} bytes are needed and {} are left", size, rest_.size());
  }
  const ByteView bytes = rest_.first(size);
  rest_ = rest_.subspan(size);
  return bytes;
}

std::string ByteReader::get_string() {
  const ByteView bytes = get_block();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace wavescale
