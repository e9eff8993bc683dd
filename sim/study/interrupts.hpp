// SIGINT and SIGTERM, as requests to stop that a command may first tidy up after.
#pragma once

#include <csignal>

#include <wavescale/base/interrupted.hpp>

namespace wavescale {

/// While this lives, an interrupt waits instead of ending the process.
class HeldInterrupts {
 public:
  HeldInterrupts();
  HeldInterrupts(const HeldInterrupts&) = delete;
  HeldInterrupts& operator=(const HeldInterrupts&) = delete;
  ~HeldInterrupts();

  /// Throws Interrupted if one is waiting.
  void check() const;
  /// Returns when a child may have ended, or throws Interrupted.
  void sleep() const;

 private:
  sigset_t interrupts_{};
  /// With SIGCHLD, so that none is lost between a look at the children and the sleep.
  sigset_t held_{};
  sigset_t usual_{};
};

}  // namespace wavescale
