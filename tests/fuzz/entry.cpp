#include <cstdint>

#include "fuzzers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  wavescale::test::WAVESCALE_FUZZ_TARGET(std::as_bytes(std::span(data, size)));
  return 0;
}
