#pragma once

#include <string>

#include <wavescale/support/places.hpp>

namespace wavescale::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a command line in the folder as a user would, with the built programs on the PATH.
Outcome shell(const ScratchDir& folder, const std::string& command);

}  // namespace wavescale::test
