#include <algorithm>
#include <cmath>
#include <map>

#include <catch2/catch.hpp>

#include <wavescale/base/random.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/load/matrix_file.hpp>
#include <wavescale/load/measure.hpp>
#include <wavescale/support/places.hpp>

#include "samples.hpp"

using namespace wavescale;
using enum Bound::Kind;

namespace {

/// Checks everything that an archive promises, and returns its size.
std::size_t check_promises(const Matrix& exact, const Settings& settings) {
  CAPTURE(exact.ranks(), exact.steps(), test::describe(settings));
  const Archive archive(compress(exact, settings));
  CHECK(test::error_in(settings.bound.kind, exact, archive.read(0)) <= settings.bound.value * (1 + 1e-15));
  CHECK(measure_error(archive, 0, exact).meets(settings.bound));
  CHECK_NOTHROW(archive.verify());
  return archive.size_bytes();
}

std::vector<Settings> all_bounds(double value) {
  std::vector<Settings> all{
      {}, {.bound = {none}, .scheme = Scheme::ezw, .passes = 5}, {.bound = {rel_error, value}}};
  for (const Scheme scheme : {Scheme::standard, Scheme::ezw}) {
    for (const Bound::Kind kind : {nrmse, max_error, abs_error}) {
      all.push_back({.bound = {kind, value}, .scheme = scheme});
    }
  }
  return all;
}

Matrix noise(double centre, double spread) {
  Random random(3);
  return test::tabulate(70, 50, [&](double, double) { return centre + spread * (2 * random.uniform() - 1); });
}

}  // namespace

TEST_CASE("any shape meets any bound") {
  const std::uint64_t seed = GENERATE(range(0, 200));
  Random random(seed, 1);
  const std::size_t ranks = 1 + random.below(140);
  const std::size_t steps = 1 + random.below(90);
  const Matrix exact = seed % 4 == 0 ? test::counts(ranks, steps, seed) : test::timings(ranks, steps, seed);
  CAPTURE(seed);
  check_promises(seed % 3 == 0 ? test::with_gaps(exact, seed) : exact, test::random_settings(seed));
}

TEST_CASE("awkward shapes meet every bound", "[hard-input]") {
  const auto [ranks, steps] = GENERATE(table<std::size_t, std::size_t>(
      {{1, 1}, {1, 2}, {2, 1}, {1, 300}, {300, 1}, {3, 1000}, {16, 17}, {17, 17}, {33, 2}, {2, 4097}}));
  for (const Settings& settings : all_bounds(1e-3)) {
    check_promises(test::timings(ranks, steps), settings);
  }
}

TEST_CASE("awkward values meet every bound", "[hard-input]") {
  Matrix spike = test::timings(70, 50);
  spike(41, 13) = 1e3;
  Matrix single = noise(116.32, 0.01);
  std::ranges::transform(single.values(), single.values().begin(),
                         [](double value) { return static_cast<float>(value); });
  Random random(5);
  const std::map<std::string, Matrix> cases{
      {"near 116.32", noise(116.32, 0.01)},
      {"float32", single},
      {"a range of a few last bits", noise(1e9, 1e-6)},
      {"subnormal", noise(0, 1e-320)},
      {"nearly subnormal", noise(0, 1e-295)},
      {"huge, of both signs", noise(0, 1.79e308)},
      {"huge, of one sign", noise(1.7e308, 9e306)},
      {"every magnitude",
       test::tabulate(70, 50, [&](double, double) { return std::pow(10, 600 * random.uniform() - 300); })},
      {"mostly zero",
       test::tabulate(70, 50, [&](double, double) { return random.below(9) == 0 ? random.uniform() : 0; })},
      {"one spike", spike},
      {"gaps", test::with_gaps(test::timings(70, 50))},
      {"only gaps", Matrix(70, 50, NAN)}};
  const double value = GENERATE(0.5, 1e-5, 1e-9);
  for (const auto& [name, exact] : cases) {
    CAPTURE(name);
    for (const Settings& settings : all_bounds(value)) {
      check_promises(exact, settings);
    }
    for (const Scheme scheme : {Scheme::standard, Scheme::ezw}) {
      check_promises(exact, {.bound = {abs_error, value * 1e308}, .scheme = scheme});
    }
  }
}

TEST_CASE("a constant is exact and tiny", "[hard-input]") {
  const Matrix constant(100, 200, GENERATE(0.0, 0.1, -1e308));
  for (const Settings& settings : all_bounds(0.1)) {
    CHECK(check_promises(constant, settings) < 250);
    CHECK(Archive(compress(constant, settings)).read(0) == constant);
  }
}

TEST_CASE(
    "a bound near the last bit is no worse than a looser one, and below it exact, within 1% of the raw size",
    "[hard-input]") {
  Random random(2);
  const Matrix exact = test::tabulate(128, 128, [&](double, double) { return 1 + random.uniform(); });
  std::map<std::size_t, double> looser_error;
  for (const double value : {1e-9, 1e-13, 1e-15, 1e-17, 1e-20, 1e-300}) {
    for (std::size_t index = 0; const Settings& settings : all_bounds(value)) {
      CAPTURE(test::describe(settings));
      CHECK(check_promises(exact, settings) <= exact.size() * sizeof(double) * 101 / 100);
      const double error = test::error_in(abs_error, exact, Archive(compress(exact, settings)).read(0));
      double& looser = looser_error.try_emplace(index++, error).first->second;
      CHECK(error <= looser);
      looser = error;
      CHECK((error == 0 || value > 1e-19 || settings.bound.kind == none));
    }
  }
}

TEST_CASE("no negative time comes back, however loose the bound", "[hard-input]") {
  Random random(4);
  const Matrix exact = test::tabulate(70, 50, [&](double, double) { return std::max(0.0, random.normal()); });
  for (const Settings& settings : all_bounds(GENERATE(0.5, 0.01))) {
    CAPTURE(test::describe(settings));
    CHECK(std::ranges::min(Archive(compress(exact, settings)).read(0).values()) >= 0);
  }
}

TEST_CASE("the container adds under 110 bytes to one tile") {
  const Matrix exact = test::timings(64, 200);
  Work work;
  const std::size_t tile = encode_tile(exact, {TileGoal::Kind::absolute, 1e-5}, {}, {}, work).size();
  CHECK(compress(exact, {.bound = {abs_error, 1e-5}}).size() < tile + 110);
}

TEST_CASE("threads change neither the bytes nor the values") {
  const Settings settings{.bound = {nrmse, 1e-3},
                          .scheme = GENERATE(Scheme::standard, Scheme::ezw),
                          .rows_per_process = 16,
                          .step_summary = true};
  const Matrix exact = test::timings(2100, 30);
  const Bytes bytes = compress(exact, settings, 1);
  CHECK((compress(exact, settings, 3) == bytes));
  CHECK((Archive(bytes).read(0, {}, 3) == Archive(bytes).read(0, {}, 1)));
}

TEST_CASE("the measured error is the one worked out by hand") {
  const Matrix stored =
      test::tabulate(2, 2, [](double rank, double step) { return 10 + 20 * rank + 10 * step; });
  const Archive archive(compress(stored, {}));
  Matrix exact = stored;
  exact(0, 1) = 16;
  exact(1, 0) = 33;
  const ErrorFigures errors = measure_error(archive, 0, exact);
  CHECK(errors.nrmse == Approx(std::sqrt(25.0 / 4) / 30));
  CHECK(errors.max_error == Approx(4.0 / 30));
  CHECK(errors.abs_error == 4);
  CHECK(errors.rel_error == 0.25);
  CHECK(errors.changed_cells == 2);
  CHECK(errors.meets({abs_error, 4}));
  for (const Bound bound :
       {Bound{lossless}, {nrmse, 0.08}, {max_error, 0.13}, {abs_error, 3.9}, {rel_error, 0.24}}) {
    CHECK_FALSE(errors.meets(bound));
  }
  exact(1, 1) = NAN;
  CHECK_FALSE(measure_error(archive, 0, exact).meets({abs_error, 100}));
  CHECK_THROWS_WITH(measure_error(archive, 0, Matrix(2, 3)), Catch::Contains("2 by 3"));
}

TEST_CASE("measured matrices meet their bounds") {
  const auto corpus = test::corpus_dir();
  if (!corpus) {
    return;
  }
  for (const auto& entry : std::filesystem::directory_iterator(*corpus / "load")) {
    if (entry.path().extension() == ".npy") {
      CAPTURE(entry.path());
      const Matrix exact = read_matrix(entry.path());
      for (const Settings& settings : all_bounds(1e-3)) {
        check_promises(exact, settings);
      }
    }
  }
}
