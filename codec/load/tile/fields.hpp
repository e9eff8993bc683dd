#pragma once

#include <cstdint>
#include <utility>

#include <wavescale/base/bytes.hpp>
#include <wavescale/base/error.hpp>

namespace wavescale::tile_codec {

/// Reads a varint. Throws InputError unless it is from `least` to `most`.
template <typename Number>
Number get_between(ByteReader& in, Number least, Number most) {
  const std::uint64_t value = in.get_varint();
  if (std::cmp_less(value, least) || std::cmp_greater(value, most)) {
    throw InputError("the data is corrupt: a tile's model has {} where {} to {} can be", value, least, most);
  }
  return static_cast<Number>(value);
}

}  // namespace wavescale::tile_codec
