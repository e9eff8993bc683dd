// Archives in golden/ pin the encoder's choices. After a deliberate change to those, write them again with
//
//     build/tests/load_test "[regenerate]"
#include <cmath>

#include <catch2/catch.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/random.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/support/places.hpp>

#include "samples.hpp"

using namespace wavescale;
using enum Bound::Kind;

namespace {

struct Golden {
  std::string name;
  Settings settings;

  std::filesystem::path path() const { return test::source_dir() / "tests/load/golden" / (name + ".wsl"); }
};

std::vector<Golden> goldens() {
  return {{"nrmse", {.bound = {nrmse, 1e-2}, .step_summary = true}},
          {"nrmse-fast", {.bound = {nrmse, 1e-2}, .preset = Preset::fast}},
          {"max-error-best", {.bound = {max_error, 1e-2}, .preset = Preset::best}},
          {"rel-error", {.bound = {rel_error, 1e-2}, .rows_per_process = 16}},
          {"lossless", {}},
          {"ezw-passes", {.bound = {none}, .scheme = Scheme::ezw, .passes = 5}},
          {"ezw-abs-error", {.bound = {abs_error, 0.05}, .scheme = Scheme::ezw, .rows_per_process = 8}}};
}

/// Only exactly rounded arithmetic, so that they are the same with any mathematics library.
struct Inputs {
  Random random{1};
  Matrix times = test::tabulate(37, 26, [this](double rank, double step) {
    return 2 + rank * step / 500 + (std::fmod(step, 4) == 0 ? 1 : 0) + random.uniform() / 16;
  });
  Matrix counts = test::with_gaps(test::counts(37, 26));
  Matrix idle{37, 26};

  std::vector<NamedMatrix> regions() const { return {{"times", times}, {"counts", counts}, {"idle", idle}}; }
};

}  // namespace

TEST_CASE("golden archives decode within their bounds") {
  const Inputs inputs;
  for (const Golden& golden : goldens()) {
    CAPTURE(golden.name);
    const Archive archive = Archive::open(golden.path());
    const Bound bound = golden.settings.bound.kind == none ? Bound{nrmse, 0.1} : golden.settings.bound;
    for (const auto& [name, exact] : inputs.regions()) {
      CHECK(test::error_in(bound.kind, exact, archive.read(archive.find_region(name))) <= bound.value);
    }
  }
}

TEST_CASE("the encoder still writes the golden archives") {
  const Inputs inputs;
  for (const Golden& golden : goldens()) {
    CAPTURE(golden.name);
    const std::string stored = read_text(golden.path());
    CHECK(std::ranges::equal(compress(inputs.regions(), golden.settings), std::as_bytes(std::span(stored))));
  }
}

TEST_CASE("write the golden archives", "[.][regenerate]") {
  const Inputs inputs;
  for (const Golden& golden : goldens()) {
    StagedFile file(golden.path());
    file.append(compress(inputs.regions(), golden.settings));
    file.commit();
    CHECK_NOTHROW(Archive::open(golden.path()).verify());
  }
}
