#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include <wavescale/base/error.hpp>
#include <wavescale/base/pool.hpp>

namespace wavescale {
namespace detail {

template <typename Result>
struct TaskResult {
  void return_value(Result result) { value.emplace(std::move(result)); }
  Result take() { return std::move(*value); }
  std::optional<Result> value;
};

template <>
struct TaskResult<void> {
  void return_void() {}
  void take() {}
};

}  // namespace detail

/// A piece of rank code. It starts when called and runs until its rank has to wait, so await it at once:
///
///     Task<double> total(Comm& comm, double mine) { co_return co_await allreduce(comm, mine, std::plus()); }
///
/// Reference arguments must outlive the task, as temporaries in the awaiting expression do.
template <typename Result = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::TaskResult<Result> {
    struct ResumeCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> finished) noexcept {
        return finished.promise().caller;
      }
    };

    // NOLINTNEXTLINE(misc-new-delete-overloads): the sized delete below is its match
    static void* operator new(std::size_t bytes) { return pool_allocate(bytes); }
    static void operator delete(void* frame, std::size_t bytes) { pool_free(frame, bytes); }

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_never initial_suspend() noexcept { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void unhandled_exception() { failure = std::current_exception(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr failure;
  };

  Task() = default;
  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Task() {
    if (frame_) {
      frame_.destroy();
    }
  }

  explicit operator bool() const { return static_cast<bool>(frame_); }
  bool done() const { return frame_.done(); }

  /// What the task returned or threw. On real MPI every task is done by the time that its call returns.
  Result result() {
    if (!done()) {
      throw Error("the result of a task was asked for while its rank still waits");
    }
    if (frame_.promise().failure) {
      std::rethrow_exception(frame_.promise().failure);
    }
    return frame_.promise().take();
  }

  bool await_ready() const { return done(); }
  void await_suspend(std::coroutine_handle<> caller) { frame_.promise().caller = caller; }
  Result await_resume() { return result(); }

 private:
  explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

}  // namespace wavescale
