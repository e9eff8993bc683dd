#include <algorithm>
#include <cerrno>

#include <unistd.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/cli/installation.hpp>

namespace wavescale::cli {
namespace {

namespace fs = std::filesystem;

/// Both paths start from the programs' folder.
fs::path built_or_installed(const fs::path& built, const fs::path& installed) {
  const fs::path programs = program_path("");
  return fs::weakly_canonical(programs / (fs::exists(programs / "CMakeCache.txt") ? built : installed));
}

}  // namespace

fs::path program_path(std::string_view name) {
  return fs::read_symlink("/proc/self/exe").replace_filename(name);
}

fs::path find_probe() {
  fs::path probe = built_or_installed("probe", WAVESCALE_PROBE_FOLDER) / "libwavescale-probe.so";
  if (!fs::exists(probe)) {
    throw Error("{} is missing: build wavescale again, with libdw and an MPI's headers installed",
                probe.string());
  }
  return probe;
}

fs::path examples_folder() {
  return built_or_installed("configs", WAVESCALE_EXAMPLES_FOLDER);
}

std::vector<fs::path> example_configs() {
  std::vector<fs::path> configs;
  for (const char* kind : {"runs", "sweeps", "tuning"}) {
    std::error_code none_installed;
    for (const fs::path& file : fs::directory_iterator(examples_folder() / kind, none_installed)) {
      if (file.extension() == ".json") {
        configs.push_back(file);
      }
    }
  }
  std::ranges::sort(configs);
  return configs;
}

fs::path find_config(const std::string& name) {
  const auto announce = [](const fs::path& example) {
    fmt::print(stderr, "using the example {}\n", example.string());
    return example;
  };
  if (std::error_code unreadable; fs::exists(name, unreadable) && !fs::is_directory(name)) {
    return name;
  }
  if (const fs::path twin = examples_folder().parent_path() / name;
      name.starts_with("configs/") && fs::is_regular_file(twin)) {
    return announce(twin);
  }
  const std::vector<fs::path> examples = example_configs();
  if (const auto named = std::ranges::find(examples, fs::path(lower_case(name)), &fs::path::stem);
      named != examples.end()) {
    return announce(*named);
  }
  for (const fs::path& example : examples) {
    if (resembles(fs::path(name).stem().string(), example.stem().string())) {
      throw InputError(R"(there is no file {}; did you mean the example "{}"?)", name,
                       example.stem().string());
    }
  }
  return name;
}

std::error_code become(const fs::path& program, std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(program.c_str(), pointers.data());
  return {errno, std::generic_category()};
}

}  // namespace wavescale::cli
