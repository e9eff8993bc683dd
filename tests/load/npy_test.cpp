#include <algorithm>
#include <cstring>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <wavescale/load/matrix_file.hpp>
#include <wavescale/support/places.hpp>

#include "samples.hpp"

using namespace wavescale;
using Catch::Contains;

namespace {

template <typename Number>
std::string packed(std::initializer_list<Number> numbers, bool big_endian = false) {
  std::string bytes;
  for (const Number number : numbers) {
    std::string one(sizeof number, '\0');
    std::memcpy(one.data(), &number, sizeof number);
    bytes += big_endian ? std::string(one.rbegin(), one.rend()) : one;
  }
  return bytes;
}

std::string npy(std::string_view descr, std::string_view shape, const std::string& values,
                bool fortran = false, char version = 1) {
  const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", descr,
                                         fortran ? "True" : "False", shape);
  const std::string length =
      packed({static_cast<std::uint32_t>(header.size())}).substr(0, version == 1 ? 2 : 4);
  return std::string("\x93NUMPY") + version + '\0' + length + header + values;
}

Matrix read_bytes(const std::string& content) {
  return read_matrix(test::ScratchDir().write("load.NPY", content));
}

}  // namespace

TEST_CASE("any type, byte order and layout of .npy reads as the plain file", "[hard-input]") {
  const std::string content = GENERATE(
      npy("'<f8'", "(2, 3)", packed<double>({1, 2, 3, 4, 5, 6})),
      npy("'<f8'", "(2, 3)", packed<double>({1, 2, 3, 4, 5, 6}), false, 2),
      npy("'<f8'", "(2, 3)", packed<double>({1, 4, 2, 5, 3, 6}), true),
      npy("'>f8'", "(2,3)", packed<double>({1, 2, 3, 4, 5, 6}, true)),
      npy("'>f4'", "(2, 3)", packed<float>({1, 4, 2, 5, 3, 6}, true), true),
      npy("'<f2'", "(2, 3)", packed<std::uint16_t>({0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600})),
      npy("'<i8'", "(2, 3)", packed<std::int64_t>({1, 2, 3, 4, 5, 6})),
      npy("\">i2\"", "(2, 3)", packed<std::int16_t>({1, 2, 3, 4, 5, 6}, true)),
      npy("'|u1'", "(2, 3)", packed<std::uint8_t>({1, 2, 3, 4, 5, 6})));
  CHECK(read_bytes(content) ==
        test::tabulate(2, 3, [](double rank, double step) { return 3 * rank + step + 1; }));
}

TEST_CASE("one dimension is a value for each rank") {
  CHECK(read_bytes(npy("'<i4'", "(2,)", packed<std::int32_t>({-7, -7}))) == Matrix(2, 1, -7));
}

TEST_CASE("other .npy files are refused by name", "[hard-input]") {
  const auto [content, message] = GENERATE(table<std::string, const char*>({
      {npy("'|O'", "(2, 3)", ""), "an object array"},
      {npy("'<c16'", "(2, 3)", ""), "a complex array"},
      {npy("[('a', '<f8')]", "(2,)", ""), "a structured array"},
      {npy("'<f8'", "(2, 3, 4)", ""), "a 3-D array of shape (2, 3, 4)"},
      {npy("'<f8'", "()", ""), "a 0-D array"},
      {npy("'<f8'", "(0, 3)", ""), "is empty"},
      {npy("'<f8'", "(1152921504606846976, 16)", ""), "past the limit"},
      {npy("'<f8'", "(100000000, 1000000)", ""), "is cut short"},
      {npy("'<f8'", "(1, 1)", packed<double>({1, 2})), "more than one array"},
      {npy("'<u8'", "(1, 1)", packed<std::uint64_t>({9007199254740993U})),
       "9007199254740993 has no exact float64"},
      {npy("'<f8'", "(1, 1)", "").substr(0, 30), "is cut short"},
      {"PK\3\4", ".npz"},
      {"", "not a .npy file"},
  }));
  CHECK_THROWS_WITH(read_bytes(content), Contains("load.NPY: ") && Contains(message));
}

TEST_CASE("a written matrix has NumPy's header and reads back exactly") {
  const test::ScratchDir folder;
  const Matrix wide = test::timings(300, 400);
  const MatrixView window = wide.view().window({0, 300}, {1, 301});
  for (const char* name : {"load.npy", "load.csv"}) {
    write_matrix(folder / name, window);
    CHECK(test::same_bits(read_matrix(folder / name), window));
  }
  const std::string bytes = read_text(folder / "load.npy");
  CHECK(bytes.substr(0, 10) == std::string("\x93NUMPY\1\0v\0", 10));
  CHECK_THAT(bytes.substr(10, 118),
             Catch::StartsWith("{'descr': '<f8', 'fortran_order': False, 'shape': (300, 300), }  ") &&
                 Catch::EndsWith(" \n"));
}

TEST_CASE("an unfinished matrix leaves no file") {
  const test::ScratchDir folder;
  {
    MatrixWriter writer(folder / "load.npy", 3, 2);
    writer.append(Matrix(2, 2));
    CHECK_THROWS(writer.commit());
  }
  CHECK_THROWS_WITH(MatrixWriter(folder / "load.xlsx", 1, 1), Contains(".npy or .csv"));
  CHECK(std::filesystem::is_empty(folder.path()));
}
