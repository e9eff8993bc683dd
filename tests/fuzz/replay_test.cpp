#include <catch2/catch.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/support/places.hpp>

#include "archive_fuzzer.hpp"

using namespace wavescale;

TEST_CASE("the fuzz target accepts the golden archives, and survives damage to them") {
  int archives = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test::source_dir() / "tests/load/golden")) {
    CAPTURE(entry.path());
    ++archives;
    const std::string golden = read_text(entry.path());
    CHECK(test::read_repaired(std::as_bytes(std::span(golden))));

    Random random(golden.size());
    int accepted = 0;
    for (int round = 0; round < 300; ++round) {
      std::string damaged = golden;
      char& victim = damaged[random.below(damaged.size())];
      victim = static_cast<char>(victim + 1 + random.below(255));
      accepted += test::read_repaired(std::as_bytes(std::span(damaged))) ? 1 : 0;
    }
    // Damage that is accepted has got past the checksums.
    CHECK(accepted > 0);
    CHECK(accepted < 300);
  }
  CHECK(archives > 0);
}
