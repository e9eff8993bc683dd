#include <initializer_list>

#include <wavescale/study/interrupts.hpp>

namespace wavescale {

HeldInterrupts::HeldInterrupts() {
  sigemptyset(&interrupts_);
  for (const int signal : {SIGINT, SIGTERM}) {
    // A script's background jobs ignore SIGINT, but would get it if it were held.
    if (struct sigaction action{}; sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) {
      sigaddset(&interrupts_, signal);
    }
  }
  held_ = interrupts_;
  sigaddset(&held_, SIGCHLD);
  sigprocmask(SIG_BLOCK, &held_, &usual_);
}

HeldInterrupts::~HeldInterrupts() {
  sigprocmask(SIG_SETMASK, &usual_, nullptr);
}

void HeldInterrupts::check() const {
  const timespec at_once{};
  if (const int signal = sigtimedwait(&interrupts_, nullptr, &at_once); signal > 0) {
    throw Interrupted(signal);
  }
}

void HeldInterrupts::sleep() const {
  // Another thread may take a SIGCHLD, and then the caller looks again all the same.
  const timespec longest{.tv_sec = 1};
  if (const int signal = sigtimedwait(&held_, nullptr, &longest); signal > 0 && signal != SIGCHLD) {
    throw Interrupted(signal);
  }
}

}  // namespace wavescale
