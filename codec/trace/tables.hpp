// Entropy-codes all of a trace but its times.
#pragma once

#include <wavescale/trace/trace.hpp>

namespace wavescale::trace {

Bytes encode_tables(const Trace& trace);

/// Every index in the result is in range. Throws InputError.
Trace decode_tables(ByteView bytes);

}  // namespace wavescale::trace
