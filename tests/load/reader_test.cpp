#include <cmath>

#include <catch2/catch.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/compress.hpp>

#include "samples.hpp"

using namespace wavescale;
using Catch::Contains;

namespace {

Interval random_interval(Random& random, std::size_t size) {
  const std::size_t begin = random.below(size);
  return {begin, begin + 1 + random.below(size - begin)};
}

}  // namespace

TEST_CASE("a window has the same bits as that part of the whole") {
  const std::uint64_t seed = GENERATE(range(0, 40));
  Random random(seed, 3);
  const std::size_t ranks = seed == 0 ? 40 : 1 + random.below(1500);
  const std::size_t steps = seed == 0 ? 9000 : 1 + random.below(20);
  const Settings settings = seed == 0
                                ? Settings{.bound = {Bound::Kind::max_error, 0.01}, .scheme = Scheme::ezw}
                                : test::random_settings(seed);
  CAPTURE(seed, test::describe(settings));
  const Archive archive(compress(test::with_gaps(test::timings(ranks, steps, seed)), settings));
  const Matrix whole = archive.read(0);
  for (int round = 0; round < 5; ++round) {
    const Selection selection{random_interval(random, ranks), random_interval(random, steps)};
    CHECK(
        test::same_bits(archive.read(0, selection), whole.view().window(*selection.ranks, *selection.steps)));
  }
}

TEST_CASE("a window reads only the parts that it touches") {
  const Settings settings{.bound = {Bound::Kind::nrmse, 0.01},
                          .scheme = GENERATE(Scheme::standard, Scheme::ezw),
                          .rows_per_process = 32};
  Bytes bytes = compress(test::timings(3000, 8), settings);
  bytes.back() ^= std::byte{1};
  const Archive archive(bytes);
  CHECK(archive.read(0, {.ranks = Interval{100, 1500}}).ranks() == 1400);
  CHECK_THROWS_WITH(archive.read(0, {.ranks = Interval{2999, 3000}}), Contains("checksum of part 2"));
}

TEST_CASE("an overview averages boxes of finite cells, from the window's corner") {
  Matrix matrix = test::tabulate(7, 6, [](double rank, double step) { return 10 * rank + step; });
  matrix(1, 1) = NAN;
  matrix(5, 5) = matrix(6, 5) = HUGE_VAL;
  const Archive archive(compress(matrix, {.rows_per_process = 3}));
  const Matrix overview = archive.read(0, {Interval{1, 7}, Interval{1, 6}, 2});
  REQUIRE(overview.ranks() == 2);
  REQUIRE(overview.steps() == 2);
  CHECK(overview(0, 0) == Approx((27.5 * 16 - 11) / 15));
  CHECK(overview(0, 1) == 30);
  CHECK(overview(1, 0) == 57.5);
  CHECK(std::isnan(overview(1, 1)));
  CHECK(Archive(compress(Matrix(4, 4, 0x1p1023), {})).read(0, {.level = 9}) == Matrix(1, 1, 0x1p1023));
}

TEST_CASE("a stream comes in batches that join up") {
  const std::size_t ranks = 70001;
  const Matrix matrix = test::tabulate(ranks, 128, [](double rank, double) { return rank; });
  const Archive archive(compress(matrix, {.preset = Preset::fast, .rows_per_process = 100}));
  const int level = GENERATE(0, 3);
  const std::size_t side = std::size_t{1} << static_cast<unsigned>(level);
  std::size_t next = 0;
  std::size_t batches = 0;
  std::size_t wrong = 0;
  archive.stream(0, {.ranks = Interval{1, ranks}, .level = level},
                 [&](std::size_t first_row, MatrixView rows) {
                   ++batches;
                   CHECK(first_row == next);
                   for (std::size_t row = 0; row < rows.ranks(); ++row, ++next) {
                     wrong += rows(row, 0) == static_cast<double>(2 * next * side + side + 1) / 2 ? 0 : 1;
                   }
                 });
  CHECK(batches > 1);
  CHECK(next == (ranks - 1) / side);
  CHECK(wrong == 0);
}

TEST_CASE("regions keep their names, order and values") {
  const Matrix first = test::timings(9, 7);
  const Matrix second = test::counts(9, 7);
  const Archive archive(compress(std::vector<NamedMatrix>{{"solve", first}, {"</script>", second}}, {}));
  CHECK(archive.read(archive.find_region("solve")) == first);
  CHECK(archive.read(archive.find_region("</script>")) == second);
  CHECK(archive.step_summary(1).empty());
  CHECK_THROWS_WITH(archive.find_region("Solv"), Contains("did you mean \"solve\""));
  CHECK_THROWS_WITH(archive.read(2), Contains("no region 2"));
  CHECK_THROWS_WITH(archive.read(0, {.ranks = Interval{3, 10}}), Contains("ranks 3:10 are out of range"));
  CHECK_THROWS_WITH(archive.read(0, {.steps = Interval{3, 3}}), Contains("steps 3:3 are empty"));
  CHECK_THROWS_AS(archive.read(0, {.level = -1}), InputError);
}
