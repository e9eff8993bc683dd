#include <catch2/catch.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/random.hpp>

#include "fuzzers.hpp"

using namespace wavescale;

TEST_CASE("the fuzz targets accept their seeds, and survive damage to them") {
  const test::FuzzTarget target = GENERATE(from_range(test::fuzz_targets()));
  CAPTURE(target.name);
  int accepted = 0;
  int refused = 0;
  for (const std::filesystem::path& folder : target.seeds) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      CAPTURE(entry.path());
      const std::string seed = read_text(entry.path());
      CHECK(target.run(std::as_bytes(std::span(seed))));

      Random random(seed.size());
      for (int round = 0; round < 100; ++round) {
        std::string damaged = seed;
        char& victim = damaged[random.below(damaged.size())];
        victim = static_cast<char>(victim + 1 + random.below(255));
        ++(target.run(std::as_bytes(std::span(damaged))) ? accepted : refused);
      }
    }
  }
  // Damage that is accepted has got past the checksums.
  CHECK(accepted > 0);
  CHECK(refused > 0);
}
