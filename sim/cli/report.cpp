#include <wavescale/base/error.hpp>
#include <wavescale/cli/commands.hpp>

namespace wavescale::cli {

Command report_command() {
  return {.name = "report", .run = []() -> Exit { throw Error("report is not built yet"); }};
}

}  // namespace wavescale::cli
