// Sizes and speed of the default scheme beside its peers. usage: codec [sizes|speed]
#include <exception>
#include <string_view>

#include <fmt/core.h>

#include <wavescale/support/places.hpp>

#include "bench.hpp"

int main(int argc, char** argv) try {
  const std::string_view only = argc > 1 ? argv[1] : "";
  if (const auto corpus = wavescale::test::corpus_dir()) {
    if (only != "speed") {
      wavescale::bench::report_sizes(*corpus / "load");
    }
    if (only != "sizes") {
      wavescale::bench::report_speed(*corpus / "load");
    }
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "codec: {}\n", error.what());
  return 1;
}
