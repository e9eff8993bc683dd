#pragma once

#include <wavescale/cli/command.hpp>

namespace wavescale::cli {

// One file defines each.

}  // namespace wavescale::cli
