// Entropy-codes all of a trace but its times.
#pragma once

#include <wavescale/trace/trace.hpp>

namespace wavescale::trace {

Bytes encode_tables(const Trace& trace, unsigned version = 1);

/// Every index in the result is in range. Throws InputError.
Trace decode_tables(ByteView bytes, unsigned version = 1);

}  // namespace wavescale::trace
