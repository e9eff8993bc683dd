#include <catch2/catch.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/support/places.hpp>

#include "fuzzers.hpp"

using namespace wavescale;

TEST_CASE("the fuzz targets accept their seeds, and survive damage to them") {
  using Target = bool (*)(ByteView);
  const auto [folder, target] =
      GENERATE(table<std::string, Target>({{"tests/load/golden", test::fuzz_archive},
                                           {"tests/fuzz/seeds/archive", test::fuzz_archive},
                                           {"tests/trace/golden", test::fuzz_trace},
                                           {"tests/fuzz/seeds/text", test::fuzz_text},
                                           {"tests/fuzz/seeds/goal", test::fuzz_goal}}));
  CAPTURE(folder);
  int accepted = 0;
  int refused = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test::source_dir() / folder)) {
    CAPTURE(entry.path());
    const std::string seed = read_text(entry.path());
    CHECK(target(std::as_bytes(std::span(seed))));

    Random random(seed.size());
    for (int round = 0; round < 300; ++round) {
      std::string damaged = seed;
      char& victim = damaged[random.below(damaged.size())];
      victim = static_cast<char>(victim + 1 + random.below(255));
      ++(target(std::as_bytes(std::span(damaged))) ? accepted : refused);
    }
  }
  // Damage that is accepted has got past the checksums.
  CHECK(accepted > 0);
  CHECK(refused > 0);
}
