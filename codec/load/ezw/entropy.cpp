#include <algorithm>
#include <array>
#include <queue>
#include <vector>

#include <wavescale/load/ezw/bits.hpp>
#include <wavescale/load/ezw/entropy.hpp>

namespace wavescale::ezw {
namespace {

constexpr std::size_t shortest_run = 3;
constexpr std::size_t alphabet = 256;
constexpr unsigned longest_code = 12;
constexpr unsigned length_bits = 4;

using Counts = std::array<std::uint64_t, alphabet>;
/// In bits, and 0 for a byte that does not occur.
using Lengths = std::array<unsigned, alphabet>;

Lengths huffman_lengths(const Counts& counts) {
  using Node = std::pair<std::uint64_t, std::size_t>;  // weight, number
  std::priority_queue<Node, std::vector<Node>, std::greater<>> lightest;
  for (std::size_t byte = 0; byte < alphabet; ++byte) {
    if (counts[byte] > 0) {
      lightest.emplace(counts[byte], byte);
    }
  }
  std::array<std::size_t, 2 * alphabet> parents{};
  for (std::size_t parent = alphabet; lightest.size() > 1; ++parent) {
    std::uint64_t weight = 0;
    for (int child = 0; child < 2; ++child, lightest.pop()) {
      weight += lightest.top().first;
      parents[lightest.top().second] = parent;
    }
    lightest.emplace(weight, parent);
  }
  Lengths lengths{};
  for (std::size_t byte = 0; byte < alphabet; ++byte) {
    for (std::size_t node = byte; parents[node] != 0; node = parents[node]) {
      ++lengths[byte];
    }
    lengths[byte] = std::max(lengths[byte], counts[byte] > 0 ? 1U : 0U);
  }
  return lengths;
}

/// Evens out the counts until no code is too long.
Lengths limited_lengths(Counts counts) {
  Lengths lengths = huffman_lengths(counts);
  while (std::ranges::max(lengths) > longest_code) {
    std::ranges::transform(counts, counts.begin(), [](std::uint64_t count) { return (count + 1) / 2; });
    lengths = huffman_lengths(counts);
  }
  return lengths;
}

/// The canonical codes, with their first bit lowest.
std::array<unsigned, alphabet> codes_for(const Lengths& lengths) {
  std::array<unsigned, alphabet> codes{};
  unsigned next = 0;
  for (unsigned length = 1; length <= longest_code; ++length, next *= 2) {
    for (std::size_t byte = 0; byte < alphabet; ++byte) {
      for (unsigned bit = 0; lengths[byte] == length && bit < length; ++bit) {
        codes[byte] |= ((next >> bit) & 1U) << (length - 1 - bit);
      }
      next += lengths[byte] == length ? 1 : 0;
    }
  }
  return codes;
}

}  // namespace

Bytes encode_runs(ByteView bytes, Work& work) {
  work.samples_scanned += bytes.size();
  ByteWriter out;
  for (auto run = std::ranges::adjacent_find(bytes); run != bytes.end();
       run = std::ranges::adjacent_find(bytes)) {
    const auto end = std::find_if(run, bytes.end(), [&](std::byte byte) { return byte != *run; });
    const auto length = static_cast<std::size_t>(end - run);
    out.put_raw({bytes.begin(), run + static_cast<std::ptrdiff_t>(std::min(length, shortest_run))});
    if (length >= shortest_run) {
      out.put_varint(length - shortest_run);
    }
    bytes = {end, bytes.end()};
  }
  out.put_raw(bytes);
  return out.take();
}

Bytes decode_runs(ByteView coded, std::size_t limit) {
  Bytes bytes;
  std::size_t run = 0;
  for (ByteReader in(coded); !in.rest().empty();) {
    const std::byte byte = in.get_raw(1).front();
    run = run > 0 && byte == bytes.back() ? run + 1 : 1;
    bytes.push_back(byte);
    if (run == shortest_run) {
      const std::uint64_t more = in.get_varint();
      if (more > limit || bytes.size() + more > limit) {
        throw InputError("the data is corrupt: a run is longer than its tile can need");
      }
      bytes.insert(bytes.end(), more, byte);
      run = 0;
    }
  }
  return bytes;
}

Bytes encode_huffman(ByteView bytes, Work& work) {
  work.samples_scanned += bytes.size();
  work.symbols_coded += bytes.size();
  Counts counts{};
  for (const std::byte byte : bytes) {
    ++counts[std::to_integer<std::size_t>(byte)];
  }
  const Lengths lengths = limited_lengths(counts);
  const auto codes = codes_for(lengths);
  BitWriter bits;
  for (const unsigned length : lengths) {
    bits.put(length, length_bits);
  }
  for (const std::byte byte : bytes) {
    bits.put(codes[std::to_integer<std::size_t>(byte)], lengths[std::to_integer<std::size_t>(byte)]);
  }
  const Bytes coded = bits.take();
  const bool pays = coded.size() < bytes.size();
  ByteWriter out;
  out.put_varint(pays ? bytes.size() : 0);
  out.put_raw(pays ? coded : bytes);
  return out.take();
}

Bytes decode_huffman(ByteView coded) {
  ByteReader in(coded);
  const std::uint64_t count = in.get_varint();
  if (count == 0) {
    return {in.rest().begin(), in.rest().end()};
  }
  BitReader bits(in.rest());
  Lengths lengths{};
  std::ranges::generate(lengths, [&] { return bits.get(length_bits); });
  if (count > 8 * coded.size() || std::ranges::max(lengths) > longest_code) {
    throw InputError("the data is corrupt: a Huffman code does not fit its part");
  }
  const auto codes = codes_for(lengths);
  struct Entry {
    std::byte byte{};
    std::uint8_t length = 0;
  };
  std::vector<Entry> table(std::size_t{1} << longest_code);
  for (std::size_t byte = 0; byte < alphabet; ++byte) {
    for (std::size_t at = codes[byte]; lengths[byte] > 0 && at < table.size();
         at += std::size_t{1} << lengths[byte]) {
      table[at] = {static_cast<std::byte>(byte), static_cast<std::uint8_t>(lengths[byte])};
    }
  }
  Bytes bytes(count);
  for (std::byte& byte : bytes) {
    const Entry entry = table[bits.peek(longest_code)];
    if (entry.length == 0) {
      throw InputError("the data is corrupt: it has a Huffman code that was never assigned");
    }
    bits.get(entry.length);
    byte = entry.byte;
  }
  return bytes;
}

}  // namespace wavescale::ezw
