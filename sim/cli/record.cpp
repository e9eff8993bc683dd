#include <wavescale/base/error.hpp>
#include <wavescale/cli/commands.hpp>

namespace wavescale::cli {

Command record_command() {
  return {.name = "record", .run = []() -> Exit { throw Error("record is not built yet"); }};
}

}  // namespace wavescale::cli
