#include <algorithm>
#include <cmath>
#include <numbers>

#include <catch2/catch.hpp>
#include <hwy/targets.h>

#include <wavescale/base/files.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/load/ezw/bits.hpp>
#include <wavescale/load/ezw/entropy.hpp>
#include <wavescale/load/ezw/lifting.hpp>
#include <wavescale/load/ezw/plan.hpp>
#include <wavescale/load/ezw/zerotree.hpp>
#include <wavescale/load/matrix_file.hpp>
#include <wavescale/load/measure.hpp>
#include <wavescale/support/places.hpp>

#include "samples.hpp"

using namespace wavescale;

namespace {

// The analysis filters of JPEG 2000's irreversible transform, from the centre outwards. Their gains are 1
// and 2.
constexpr std::array low_taps{0.6029490182363579, 0.2668641184428723, -0.07822326652898785,
                              -0.01686411844287495, 0.02674875741080976};
constexpr std::array high_taps{1.115087052456994, -0.5912717631142470, -0.05754352622849957,
                               0.09127176311424948};

double convolve(std::span<const double> taps, std::span<const double> signal, std::ptrdiff_t centre) {
  const std::ptrdiff_t period = 2 * (std::ssize(signal) - 1);
  double sum = 0;
  for (std::ptrdiff_t offset = 1 - std::ssize(taps); offset < std::ssize(taps); ++offset) {
    const std::ptrdiff_t folded = std::abs(centre + offset) % period;
    sum += taps[std::abs(offset)] * signal[std::min(folded, period - folded)];
  }
  return sum;
}

Layout layout_of(const Matrix& matrix, std::size_t rows) {
  return {matrix.ranks(), matrix.steps(), {rows, matrix.steps()}};
}

Matrix transformed(Matrix matrix, std::size_t rows, ezw::Direction direction = ezw::Direction::forward) {
  Work work;
  ezw::transform(matrix.span(), ezw::Levels(layout_of(matrix, rows)), direction, work);
  return matrix;
}

Bytes bytes_of(std::string_view text) {
  const auto bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

TEST_CASE("lifting is a convolution with the published 9 and 7 taps, mirrored at the ends") {
  const std::size_t length = GENERATE(2, 3, 4, 5, 9, 32, 77);
  Random random(length);
  std::vector<double> signal(length);
  std::ranges::generate(signal, [&] { return random.normal(); });
  std::vector<double> bands = signal;
  std::vector<double> scratch(length);
  ezw::analyse(bands, scratch);
  for (std::size_t at = 0; at < length; ++at) {
    const auto centre = static_cast<std::ptrdiff_t>(at);
    if (at % 2 == 0) {
      CHECK(bands[at / 2] == Approx(convolve(low_taps, signal, centre) * std::numbers::sqrt2).margin(1e-9));
    } else {
      CHECK(bands[(length + 1) / 2 + at / 2] ==
            Approx(convolve(high_taps, signal, centre) / std::numbers::sqrt2).margin(1e-9));
    }
  }
}

TEST_CASE("along ranks the wavelet has four vanishing moments") {
  const int degree = GENERATE(0, 1, 2, 3, 4);
  const Matrix bands =
      transformed(test::tabulate(40, 1, [&](double rank, double) { return std::pow(rank - 20, degree); }), 2);
  for (std::size_t rank = 5; rank < 35; rank += 2) {
    CHECK((std::abs(bands(rank, 0)) < 1e-8) == (degree < 4));
  }
}

TEST_CASE("five levels gather a constant into one coefficient in 32 by 32, and keep its energy") {
  const Matrix bands = transformed(Matrix(64, 64, 1), 32);
  for (std::size_t rank = 0; rank < 64; ++rank) {
    for (std::size_t step = 0; step < 64; ++step) {
      REQUIRE(bands(rank, step) == Approx(rank % 32 == 0 && step < 2 ? 32 : 0).margin(1e-9));
    }
  }
}

TEST_CASE("the transform inverts on any shape") {
  const Matrix matrix = test::timings(GENERATE(1, 2, 33, 67), GENERATE(1, 2, 45));
  const std::size_t rows = GENERATE(1, 12, 32);
  const Matrix back = transformed(transformed(matrix, rows), rows, ezw::Direction::inverse);
  CHECK(test::error_in(Bound::Kind::rel_error, matrix, back) < 1e-12);
}

TEST_CASE("zerotrees of a small tile are the symbols worked out by hand") {
  // Four steps give a chain: the low band, one coarse coefficient, and its two children.
  Matrix tile(1, 4);
  std::ranges::copy(std::array{13.0, 1.0, -5.0, 2.0}, tile.values().begin());
  const ezw::Levels levels(layout_of(tile, 1));
  const ZerotreeCoding coding{.threshold = 4, .passes = 2};
  Work work;
  const Bytes bytes = ezw::encode_zerotrees(tile.span(), levels, coding, work);

  ezw::BitWriter expected;
  const auto dominant = [&](std::string_view symbols) {
    for (const char symbol : symbols) {
      expected.put(std::string_view("TZPN").find(symbol), 2);
    }
  };
  dominant("PT");
  expected.put(1, 1);  // 13 is in the upper half of 8 to 16.
  dominant("ZZNT");
  expected.put(0, 2);  // 13 is in the lower half of 12 to 16, and 5 in that of 4 to 8.
  CHECK(bytes == expected.take());

  Matrix decoded(1, 4);
  ezw::decode_zerotrees(bytes, levels, coding, decoded.span());
  CHECK(std::ranges::equal(decoded.values(), std::array{13.0, 0.0, -5.0, 0.0}));
  CHECK(decoded == tile);
}

TEST_CASE("runs are counted from their third byte") {
  Work work;
  const Bytes plain = bytes_of("abbcccddddddde");
  const Bytes coded = ezw::encode_runs(plain, work);
  CHECK(coded == bytes_of({"abbccc\0ddd\4e", 12}));
  CHECK(ezw::decode_runs(coded, plain.size()) == plain);
  CHECK_THROWS_WITH(ezw::decode_runs(coded, 10), Catch::Contains("a run is longer"));
}

TEST_CASE("a Huffman code reaches the entropy of dyadic frequencies, and survives any others") {
  Work work;
  Bytes dyadic;
  for (int repeat = 0; repeat < 1000; ++repeat) {
    std::ranges::copy(bytes_of("aaaabbcd"), std::back_inserter(dyadic));
  }
  CHECK(ezw::encode_huffman(dyadic, work).size() == 2 + 128 + 1000 * 14 / 8);
  Bytes steep;
  for (unsigned byte = 0; byte < 18; ++byte) {
    steep.insert(steep.end(), std::size_t{1} << byte, static_cast<std::byte>(byte));
  }
  for (const Bytes& plain : {dyadic, steep, Bytes(5000), bytes_of("few"), Bytes()}) {
    CHECK((ezw::decode_huffman(ezw::encode_huffman(plain, work)) == plain));
  }
}

TEST_CASE("each pass adds bytes and takes away error") {
  const Matrix exact = test::timings(100, 100);
  std::size_t bytes = 0;
  double error = 1;
  for (int passes = 1; passes <= 13; passes += 2) {
    const Archive archive(
        compress(exact, {.bound = {Bound::Kind::none}, .scheme = Scheme::ezw, .passes = passes}));
    const double nrmse = measure_error(archive, 0, exact).nrmse;
    CHECK(archive.size_bytes() > std::exchange(bytes, archive.size_bytes()));
    CHECK(nrmse < std::exchange(error, nrmse));
  }
  CHECK(error < 1e-3);
}

TEST_CASE("zerotrees land just under an NRMSE bound") {
  const double bound = GENERATE(1e-2, 1e-3, 1e-6);
  const Matrix exact = test::timings(200, 200);
  const Archive archive(compress(exact, {.bound = {Bound::Kind::nrmse, bound}, .scheme = Scheme::ezw}));
  CHECK(measure_error(archive, 0, exact).nrmse == Approx(0.93 * bound).epsilon(0.075));
}

TEST_CASE("a missed NRMSE bound leads to finer thresholds, and in the end to corrections") {
  const Matrix exact = test::timings(64, 64);
  ezw::Plan plan({.bound = {Bound::Kind::nrmse, 1e-3}, .scheme = Scheme::ezw},
                 Archive(compress(exact, {})).region(0).figures);
  Work work;
  const ezw::Spectrum spectrum = plan.survey(transformed(test::counts(64, 64), 32), work);
  const std::uint64_t allowed = exact.size() * ezw::SquaredError::one;
  CHECK(plan.accept({allowed}));
  double threshold = HUGE_VAL;
  for (int miss = 0; miss < 4; ++miss) {
    const ZerotreeCoding coding = plan.choose(spectrum);
    CHECK(coding.threshold < std::exchange(threshold, coding.threshold));
    CHECK(coding.correction_step == 0);
    CHECK_FALSE(plan.accept({allowed + 1}));
  }
  CHECK_FALSE(plan.needs_total_error());
  CHECK(plan.choose(spectrum).correction_step > 0);
}

TEST_CASE("every instruction set writes the same zerotrees") {
  const Matrix exact = test::timings(70, 77);
  const Settings settings{.bound = {Bound::Kind::max_error, 1e-8}, .scheme = Scheme::ezw};
  const Bytes bytes = compress(exact, settings);
  const Matrix decoded = Archive(bytes).read(0);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    CAPTURE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    CHECK((compress(exact, settings) == bytes));
    CHECK((Archive(bytes).read(0) == decoded));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("zerotrees are never larger than those of the paper's own tool") {
  const auto corpus = test::corpus_dir();
  if (!corpus) {
    return;
  }
  const std::string peers = read_text(*corpus / "load/peers.csv");
  int compared = 0;
  for (const std::string_view line : split(peers, '\n')) {
    if (const auto cells = split(line, ','); cells.size() == 6 && cells[1] == "Libra-tuned") {
      CAPTURE(line);
      const Bound bound{cells[2] == "nrmse" ? Bound::Kind::nrmse : Bound::Kind::max_error,
                        *parse_number<double>(cells[3])};
      CHECK(compress(read_matrix(*corpus / "load" / cells[0]), {.bound = bound, .scheme = Scheme::ezw})
                .size() <= *parse_number<std::size_t>(cells[4]));
      ++compared;
    }
  }
  CHECK(compared > 0);
}
