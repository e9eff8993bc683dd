// Finds the callers in a copy of a stack, by the modules' tables for exceptions. It needs no frame pointers.
#pragma once

#include <memory>
#include <vector>

#include <wavescale/probe/call_paths.hpp>
#include <wavescale/probe/sampling/stack_source.hpp>

struct Dwfl;

namespace wavescale::probe {

/// Innermost first. Each is just past its instruction, as a return address is.
using Addresses = std::vector<std::uint64_t>;

class Unwinder {
 public:
  Unwinder();
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;
  ~Unwinder();

  Addresses unwind(const StackCopy& copy);
  CodeAddress locate(std::uint64_t address) const;

 private:
  void find_modules();

  Dwfl* session_;
  /// The one that is being unwound.
  const StackCopy* copy_ = nullptr;
  double found_modules_at_ = 0;
};

}  // namespace wavescale::probe
