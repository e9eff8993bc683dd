// Each reads its input in every way, and returns whether it was accepted. It throws only where the reader is
// at fault.
#pragma once

#include <wavescale/base/bytes.hpp>

namespace wavescale::test {

// These two repair the checksums and lengths first, so that damage reaches the decoders.
bool fuzz_archive(ByteView bytes);
bool fuzz_trace(ByteView bytes);

/// SimGrid's rank files, with a form feed between each two. What is accepted has to come back byte for byte.
bool fuzz_text(ByteView bytes);
bool fuzz_goal(ByteView bytes);

}  // namespace wavescale::test
