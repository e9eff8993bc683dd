// What `smpirun` has set up, seen from one of its ranks.
#pragma once

#include <string>
#include <vector>

#include <wavescale/platform/machine.hpp>

namespace wavescale {

bool launched_with_eager_sends();

/// A sentence for each way in which it is not what `platform export` writes for the machine.
std::vector<std::string> launch_differences(const Machine& machine);

}  // namespace wavescale
