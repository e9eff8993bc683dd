#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <zlib.h>

#include <wavescale/base/error.hpp>
#include <wavescale/report/packing.hpp>

namespace wavescale::report {
namespace {

std::uint64_t rounded_bits(double value, int bits) {
  const std::uint64_t last_place = std::uint64_t{1} << static_cast<unsigned>(all_bits - bits);
  const auto exact = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t rounded = (exact + last_place / 2) & ~(last_place - 1);
  // A subnormal has no bits to spare, and the largest doubles would round up to infinity.
  return std::isnormal(value) && std::isnormal(std::bit_cast<double>(rounded)) ? rounded : exact;
}

}  // namespace

std::string base64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Letters = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return {Letters(bytes.begin()), Letters(bytes.end())};
}

std::string pack(std::span<const double> values, int bits) {
  std::vector<Bytef> planes(values.size_bytes());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::uint64_t word = rounded_bits(values[index], bits);
    for (std::size_t plane = 0; plane < sizeof word; ++plane) {
      planes[plane * values.size() + index] = static_cast<Bytef>(word >> (8 * plane));
    }
  }
  uLongf size = compressBound(planes.size());
  std::string deflated(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &size, planes.data(), planes.size(),
                Z_BEST_SPEED) != Z_OK) {
    throw Error("there is too little memory to compress the heat map");
  }
  deflated.resize(size);
  return base64(deflated);
}

}  // namespace wavescale::report
