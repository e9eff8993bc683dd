#pragma once

#include <wavescale/base/bytes.hpp>

namespace wavescale::test {

/// Repairs an archive's checksums and length, so that damage reaches the decoders, and reads it in every way.
/// Returns whether it was accepted. It throws only where the reader is at fault.
bool read_repaired(ByteView bytes);

}  // namespace wavescale::test
