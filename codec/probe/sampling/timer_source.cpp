// A timer on a thread's CPU time expires only while the thread runs, so it cuts short no sleep and no wait.
// SIGURG is ignored by default, so a program that resets its signals survives it.
#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
#include <utility>

#include <pthread.h>
#include <unistd.h>

#include <wavescale/probe/sampling/stack_source.hpp>

namespace wavescale::probe {

#ifdef __x86_64__
namespace {

constexpr long timer_period_ns = 4'000'037;

class TimerSource final : public StackSource {
 public:
  TimerSource() {
    pthread_attr_t attributes;
    void* lowest = nullptr;
    std::size_t bytes = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
    stack_begin_ = reinterpret_cast<std::uintptr_t>(lowest);
    stack_end_ = stack_begin_ + bytes;
  }
  TimerSource(const TimerSource&) = delete;
  TimerSource& operator=(const TimerSource&) = delete;
  ~TimerSource() override {
    stop();
    if (handler_is(on_signal)) {
      std::signal(SIGURG, SIG_DFL);
    }
  }

  bool start() {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGURG;
    event.sigev_value.sival_ptr = this;
    event._sigev_un._tid = gettid();
    running_ = handler_is(nullptr) && timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
    if (running_) {
      struct sigaction action{};
      action.sa_sigaction = on_signal;
      action.sa_flags = SA_SIGINFO | SA_RESTART;
      sigaction(SIGURG, &action, nullptr);
      const itimerspec again{{0, timer_period_ns}, {0, timer_period_ns}};
      timer_settime(timer_, 0, &again, nullptr);
    }
    return running_;
  }

  std::uint64_t progress() const override { return written_; }

  void read(const std::function<void(const StackCopy&)>& take) override {
    for (; taken_ < written_; ++taken_) {
      take(slots_.at(taken_ % slots_.size()).copy);
    }
    if (!handler_is(on_signal)) {
      stop();  // the program wants the signal after all
    }
  }

 private:
  struct Slot {
    StackCopy copy;
    std::array<std::uint64_t, copied_stack_bytes / sizeof(std::uint64_t)> words{};
  };

  static bool handler_is(void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction present{};
    sigaction(SIGURG, nullptr, &present);
    return present.sa_sigaction == handler;
  }

  static void on_signal(int /*signal*/, siginfo_t* cause, void* context) {
    if (cause->si_code == SI_TIMER) {
      static_cast<TimerSource*>(cause->si_value.sival_ptr)
          ->copy(static_cast<ucontext_t*>(context)->uc_mcontext, 1 + cause->si_overrun);
    }
  }

  [[gnu::no_sanitize_address]] void copy(const mcontext_t& context, int periods) {
    if (written_ - taken_ == slots_.size()) {
      return;
    }
    Slot& slot = slots_.at(written_ % slots_.size());
    const auto value_of = [&](int name) { return static_cast<std::uint64_t>(context.gregs[name]); };
    const std::uint64_t top = value_of(REG_RSP);
    // A coroutine's stack lies elsewhere, and its end is not known.
    const std::size_t words = top >= stack_begin_ && top < stack_end_
                                  ? std::min(slot.words.size(), (stack_end_ - top) / sizeof top)
                                  : 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a register holds it.
    const auto* const stack = reinterpret_cast<const volatile std::uint64_t*>(top);
    for (std::size_t word = 0; word < words; ++word) {
      slot.words[word] = stack[word];
    }
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    slot.copy = {static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec),
                 1e-9 * timer_period_ns * periods,
                 value_of(REG_RBP),
                 top,
                 value_of(REG_RIP),
                 std::as_bytes(std::span(slot.words).first(words))};
    ++written_;
  }

  void stop() {
    if (std::exchange(running_, false)) {
      timer_delete(timer_);
    }
  }

  timer_t timer_{};
  bool running_ = false;
  std::uintptr_t stack_begin_ = 0;
  std::uintptr_t stack_end_ = 0;
  std::array<Slot, 32> slots_;
  std::atomic<std::uint64_t> written_ = 0;
  std::atomic<std::uint64_t> taken_ = 0;
};

}  // namespace

std::unique_ptr<StackSource> open_timer_source() {
  auto source = std::make_unique<TimerSource>();
  return source->start() ? std::move(source) : nullptr;
}
#else
std::unique_ptr<StackSource> open_timer_source() {
  return nullptr;
}
#endif

}  // namespace wavescale::probe
