// `record` starts on every rank of a real job, so it loads no simulator: compute nodes may have none, and
// loading it takes 30 ms. All other commands are passed on.
#include <wavescale/base/error.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/installation.hpp>

namespace wavescale::cli {
namespace {

/// The testbed has all commands, but is the slower to start.
std::string program_for(std::string_view command) {
  const bool is_for_archives =
      command == "compress" || command == "decompress" || command == "info" || command == "verify";
  return is_for_archives ? "wavescale-codec" : "wavescale-testbed";
}

Exit serve(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const std::string command = argc > 1 ? words[1] : "--help";
  if (command != "record") {
    const std::filesystem::path program = program_path(program_for(command));
    if (std::filesystem::exists(program)) {
      throw Error("cannot start {}: {}", program.string(), become(program, words).message());
    }
    if (!command.starts_with('-')) {
      throw InputError("only `record` works without {}, which is built with WAVESCALE_TESTBED",
                       program.string());
    }
  }
  const Command program{.name = "wavescale",
                        .summary = "Measures load balance in MPI programs. This build is without the testbed",
                        .subcommands = {record_command()}};
  return static_cast<Exit>(dispatch(program, argc, argv));
}

}  // namespace
}  // namespace wavescale::cli

int main(int argc, char** argv) {
  return static_cast<int>(wavescale::cli::guarded(std::bind_front(wavescale::cli::serve, argc, argv)));
}
