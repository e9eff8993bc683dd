// The commands for load archives, in a program that loads no simulator: SimGrid's libraries take 30 ms to
// start, which is as long as decoding two million cells.
#include <wavescale/cli/commands.hpp>

int main(int argc, char** argv) {
  using namespace wavescale::cli;
  const Command program{
      .name = "wavescale",
      .summary = "Compresses and decodes load archives",
      .subcommands = {compress_command(), decompress_command(), info_command(), verify_command()}};
  return dispatch(program, argc, argv);
}
