#include <cmath>

#include <catch2/catch.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/load/compress.hpp>

using namespace wavescale;
using Catch::Contains;

TEST_CASE("settings take any letter case") {
  const Settings settings = validate_settings(
      {.scheme = "EZW", .passes = 5, .rows_per_process = 8, .step_summary = true}, Spelling::flag);
  CHECK(settings.scheme == Scheme::ezw);
  CHECK(settings.bound.kind == Bound::Kind::none);
  CHECK(settings.passes == 5);
  CHECK(settings.rows_per_process == 8);
  CHECK(settings.step_summary);
  CHECK(validate_settings({.rel_error = 0.1, .preset = "Best"}, Spelling::flag).preset == Preset::best);
}

TEST_CASE("bad settings are named as the user wrote them") {
  struct Refusal {
    SettingsRequest request;
    const char* message;
  };
  const auto [request, message] = GENERATE(values<Refusal>({
      {{}, "a bound is needed: give one of --nrmse, --max-error"},
      {{.nrmse = 0.1, .lossless = true}, "--nrmse and --lossless cannot be combined"},
      {{.max_error = 0}, "--max-error: 0 is not a positive number; for no error use --lossless"},
      {{.abs_error = NAN}, "--abs-error: nan is not a positive number"},
      {{.nrmse = 1}, "1% is 0.01"},
      {{.passes = 5}, "--passes belongs to the ezw scheme"},
      {{.scheme = "ezw", .passes = 0}, "--passes: 0 is not between 1 and 40"},
      {{.lossless = true, .scheme = "ezw"}, "--lossless: the ezw scheme cannot promise this"},
      {{.rel_error = 0.1, .scheme = "ezw"}, "--rel-error: the ezw scheme cannot promise this"},
      {{.nrmse = 0.1, .scheme = "ezw", .preset = "fast"}, "--preset: the ezw scheme has no presets"},
      {{.nrmse = 0.1, .preset = "fats"}, "--preset: \"fats\" is unknown"},
      {{.nrmse = 0.1, .rows_per_process = -4}, "--rows-per-process: -4 is not between"},
  }));
  CHECK_THROWS_WITH(validate_settings(request, Spelling::flag), Contains(message));
  CHECK_THROWS_AS(validate_settings(request, Spelling::config), InputError);
}

TEST_CASE("a config's settings are named by their path") {
  CHECK_THROWS_WITH(validate_settings({.max_error = -1}, Spelling::config),
                    Catch::StartsWith("codec.max_error: "));
}

TEST_CASE("the encoder refuses what no archive can hold") {
  const Matrix small(2, 3);
  const Matrix wide(2, 4);
  const auto compress_all = [](const std::vector<NamedMatrix>& regions) { return compress(regions, {}); };
  CHECK_THROWS_WITH(compress_all({}), Contains("1 to 4096 regions"));
  CHECK_THROWS_WITH(compress_all({{"a", small}, {"a", small}}), Contains("two regions are named \"a\""));
  CHECK_THROWS_WITH(compress_all({{"a", small}, {"b", wide}}), Contains("must have one shape"));
  CHECK_THROWS_WITH(compress_all({{"a\n", small}}), Contains("control character"));
  CHECK_THROWS_WITH(compress(Matrix(0, 3), {}), Contains("is empty"));
  CHECK_THROWS_WITH(compress(MatrixView(nullptr, std::size_t{1} << 40U, 1), {}), Contains("past the limit"));
  CHECK_THROWS_WITH(compress(small, {.bound = {Bound::Kind::none}, .passes = 3}), Contains("ezw"));
}
