// SIGINT, SIGTERM and SIGHUP, as requests to stop that a command may first tidy up after.
#pragma once

#include <wavescale/base/blocked_signals.hpp>
#include <wavescale/base/interrupted.hpp>

namespace wavescale::host {

/// While this lives, an interrupt waits instead of ending the process.
class HeldInterrupts {
 public:
  /// Throws Interrupted if one is waiting.
  void check() const { throw_if_interrupt(interrupts_.take(0)); }
  /// Returns when a child may have ended, or throws Interrupted. Another thread may take a SIGCHLD, so it
  /// also returns after a second.
  void sleep() const { throw_if_interrupt(with_children_.take(1)); }

 private:
  static void throw_if_interrupt(int signal) {
    if (signal != 0 && signal != SIGCHLD) {
      throw Interrupted(signal);
    }
  }

  BlockedSignals interrupts_{SIGINT, SIGTERM, SIGHUP};
  /// SIGCHLD waits too, so that none is lost between a look at the children and the sleep.
  BlockedSignals with_children_{SIGINT, SIGTERM, SIGHUP, SIGCHLD};
};

}  // namespace wavescale::host
