// The two byte coders behind the zerotrees: run lengths for each tile, then one Huffman code for a whole
// part.
#pragma once

#include <cstddef>

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/work.hpp>

namespace wavescale::ezw {

/// Three equal bytes are followed by a varint count of further ones.
Bytes encode_runs(ByteView bytes, Work& work);
/// Throws InputError rather than give more than `limit` bytes.
Bytes decode_runs(ByteView coded, std::size_t limit);

/// Keeps the bytes as they are where a code would not pay for its table.
Bytes encode_huffman(ByteView bytes, Work& work);
/// Throws InputError.
Bytes decode_huffman(ByteView coded);

}  // namespace wavescale::ezw
