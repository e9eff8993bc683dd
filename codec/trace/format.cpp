#include <algorithm>
#include <array>

#include <xxhash.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/trace/format.hpp>
#include <wavescale/trace/listing/listing.hpp>
#include <wavescale/trace/tables.hpp>

namespace wavescale::trace {
namespace {

constexpr std::array magic{std::byte{0x89}, std::byte{'W'}, std::byte{'S'}, std::byte{'T'}};
constexpr std::size_t checksum_at = magic.size() + 1;
constexpr std::size_t length_at = checksum_at + 4;
constexpr std::size_t length_bytes = 6;
constexpr std::size_t body_at = length_at + length_bytes;

std::uint32_t checksum_of(ByteView file) {
  return static_cast<std::uint32_t>(XXH3_64bits(file.data() + length_at, file.size() - length_at));
}

bool has_magic(ByteView bytes) {
  return bytes.size() >= magic.size() && std::ranges::equal(bytes.first(magic.size()), magic);
}

ByteView checked_body(ByteView bytes) {
  if (!has_magic(bytes)) {
    throw InputError("it is not a .wst trace");
  }
  ByteReader in(bytes.subspan(magic.size()));
  if (const auto version = in.get<std::uint8_t>(); version == 0 || version > format_version) {
    throw InputError("it has format version {}, and this wavescale reads up to version {}: it {}", version,
                     format_version,
                     version > format_version ? "needs a newer one, or is damaged" : "is damaged");
  }
  const auto checksum = in.get<std::uint32_t>();
  std::uint64_t length = 0;
  std::memcpy(&length, in.get_raw(length_bytes).data(), length_bytes);
  if (bytes.size() < length) {
    throw InputError("it is cut short: {} of its {} bytes are there", bytes.size(), length);
  }
  if (checksum != checksum_of(bytes)) {
    throw InputError("it is damaged: its checksum does not match");
  }
  return in.rest();
}

/// The oldest that can hold it.
unsigned version_for(const Trace& trace) {
  const std::vector<bool> to_list = profiles_to_list(trace);
  if (trace.header.time_error_ppm > 0 || std::ranges::count(to_list, true) > 0) {
    return 3;
  }
  return trace.names.empty() && trace.header.core_speed == 0 ? 1 : 2;
}

}  // namespace

void seal(Bytes& bytes) {
  if (bytes.size() >= body_at) {
    const std::uint64_t length = bytes.size();
    std::memcpy(&bytes[length_at], &length, length_bytes);
    const std::uint32_t checksum = checksum_of(bytes);
    std::memcpy(&bytes[checksum_at], &checksum, sizeof checksum);
  }
}

Bytes encode(const Trace& trace) {
  ByteWriter out;
  out.put_raw(magic);
  const unsigned version = version_for(trace);
  out.put(static_cast<std::uint8_t>(version));
  out.put_raw(Bytes(body_at - checksum_at));
  out.put_block(encode_tables(trace, version));
  out.put_raw(trace.times);
  Bytes bytes = out.take();
  seal(bytes);
  return bytes;
}

Trace decode_part(ByteView bytes) {
  ByteReader in(checked_body(bytes));
  Trace trace = decode_tables(in.get_block(), std::to_integer<unsigned>(bytes[magic.size()]));
  if (trace.entries.back().times_end != in.rest().size()) {
    throw InputError("the data is corrupt: the ranks' times do not fill the rest of the file");
  }
  trace.times.assign(in.rest().begin(), in.rest().end());
  return trace;
}

Trace decode(ByteView bytes) {
  Trace trace = decode_part(bytes);
  if (std::ssize(trace.entries) != trace.ranks()) {
    throw InputError("it holds {} of its {} ranks", trace.entries.size(), trace.ranks());
  }
  return trace;
}

std::uint64_t write_trace(const Trace& trace, const std::filesystem::path& file) {
  const Bytes bytes = encode(trace);
  StagedFile staged(file);
  staged.append(bytes);
  staged.commit();
  return bytes.size();
}

Trace read_trace(const std::filesystem::path& file) {
  const File in = File::for_reading(file);
  Bytes bytes(is_trace_file(file) ? in.size() : 0);
  in.read_at(0, bytes);
  try {
    return decode(bytes);
  } catch (const InputError& error) {
    throw InputError("cannot read {}: {}", file.string(), error.what());
  }
}

bool is_trace_file(const std::filesystem::path& file) {
  const std::string start = read_start(file, magic.size());
  return has_magic(std::as_bytes(std::span(start)));
}

unsigned version_of(const std::filesystem::path& file) {
  const std::string start = read_start(file, checksum_at);
  const ByteView bytes = std::as_bytes(std::span(start));
  return bytes.size() == checksum_at && has_magic(bytes) ? std::to_integer<unsigned>(bytes.back()) : 0;
}

}  // namespace wavescale::trace
