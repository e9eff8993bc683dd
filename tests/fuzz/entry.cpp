// libFuzzer's entry. WAVESCALE_FUZZ names the target, whose seeds follow the folders on the command line.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "fuzzers.hpp"

namespace {

const wavescale::test::FuzzTarget& chosen_target() {
  static const auto targets = wavescale::test::fuzz_targets();
  const char* const name = std::getenv("WAVESCALE_FUZZ");
  const auto found = std::ranges::find(targets, name ? name : "", &wavescale::test::FuzzTarget::name);
  if (found == targets.end()) {
    for (const auto& target : targets) {
      fmt::print("{}\n", target.name);
    }
    std::exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  return *found;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer calls these names.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  static std::vector<char*> words(*argv, *argv + *argc);
  const bool searches =
      std::ranges::any_of(words, [](const char* word) { return std::filesystem::is_directory(word); });
  static std::vector<std::string> seeds(chosen_target().seeds.begin(), chosen_target().seeds.end());
  if (searches) {
    std::ranges::transform(seeds, std::back_inserter(words), [](std::string& seed) { return seed.data(); });
  }
  *argc = static_cast<int>(words.size());
  *argv = words.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto run = chosen_target().run;
  run(std::as_bytes(std::span(data, size)));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
