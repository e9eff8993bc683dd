#include <wavescale/base/error.hpp>
#include <wavescale/cli/commands.hpp>

namespace wavescale::cli {

Command trace_command() {
  return {.name = "trace", .run = []() -> Exit { throw Error("trace is not built yet"); }};
}

}  // namespace wavescale::cli
