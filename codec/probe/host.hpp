#pragma once

#include <string>

namespace wavescale::probe {

/// What differs between a process of its own and a rank that SimGrid simulates.
struct Host {
  /// In seconds.
  double (*wall_clock)();
  double (*cpu_clock)();
  /// The file to read symbols from, given the name under which the loader knows a module.
  std::string (*file_of_module)(const char* loaded_name);
  bool simulated = false;
};

}  // namespace wavescale::probe
