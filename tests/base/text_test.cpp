#include <catch2/catch.hpp>

#include <wavescale/base/text.hpp>
#include <wavescale/base/units.hpp>

using namespace wavescale;
using Catch::Contains;

TEST_CASE("quantities take units as people write them") {
  CHECK(parse_quantity("3.3us", Dimension::time) == Approx(3.3e-6));
  CHECK(parse_quantity(" 3.3 \u00B5s", Dimension::time) == Approx(3.3e-6));
  CHECK(parse_quantity("2MS", Dimension::time) == Approx(2e-3));
  CHECK(parse_quantity("64KiB", Dimension::size) == 65536);
  CHECK(parse_quantity("175MB/s", Dimension::bandwidth) == 175e6);
  CHECK(parse_quantity("56Gb/s", Dimension::bandwidth) == 7e9);
  CHECK(parse_quantity("56 gbit/s", Dimension::bandwidth) == 7e9);
  CHECK(parse_quantity("2.8GFlops", Dimension::speed) == 2.8e9);
}

TEST_CASE("a wrong or ambiguous unit is named") {
  CHECK_THROWS_WITH(parse_quantity("175mb/s", Dimension::bandwidth), Contains("bytes or bits"));
  CHECK_THROWS_WITH(parse_quantity("175MB", Dimension::bandwidth), Contains("is not a bandwidth"));
  CHECK_THROWS_WITH(parse_quantity("3,3us", Dimension::time), Contains("is not a time"));
  CHECK_THROWS_WITH(parse_quantity("inf", Dimension::time), Contains("is not a time"));
}

TEST_CASE("quantities print with a fitting unit") {
  CHECK(format_quantity(1.25e-3, Dimension::time) == "1.25 ms");
  CHECK(format_quantity(0, Dimension::time) == "0 s");
  CHECK(format_quantity(1023, Dimension::size) == "1023 B");
  CHECK(format_count(1048576) == "1,048,576");
}

TEST_CASE("a near miss gets a suggestion, and a far one the choices") {
  const std::vector<std::string> known{"ranks", "steps"};
  CHECK(suggest("rnaks", known) == R"(did you mean "ranks"?)");
  CHECK(suggest("colour", known) == "choose from ranks, steps");
}
