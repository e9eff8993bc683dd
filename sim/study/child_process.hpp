// Child processes, which die with this one. They keep SimGrid's aborts, its one platform and the kernel's
// kills to themselves.
#pragma once

#include <functional>
#include <string>

#include <sys/types.h>

namespace wavescale {

/// The child's exit status is what the job returns. The job must not throw.
pid_t start_child(const std::function<int()>& job);

struct ChildEnd {
  pid_t child = 0;
  int status = 0;
  /// That ended it, or 0.
  int signal = 0;

  /// Words for the signal.
  std::string cause() const;
};

inline constexpr pid_t any_child = -1;

ChildEnd wait_for_child(pid_t child = any_child);

/// Waits for the job and returns its exit status. An interrupt or a request to terminate is passed on to it.
/// Throws Error if a signal ended it.
int run_in_child(const std::function<int()>& job);

/// A job at work in a child, which is killed if its answer is never taken.
class Question {
 public:
  explicit Question(const std::function<std::string()>& job);
  Question(const Question&) = delete;
  Question& operator=(const Question&) = delete;
  ~Question();

  pid_t child() const { return child_; }
  /// What the job returned, once its child has ended. If that threw, this throws an Error with its message.
  std::string answer(const ChildEnd& end);

 private:
  int shared_;
  std::string path_;
  pid_t child_;
};

/// Returns what the job returns. If that throws, this throws an Error with its message.
std::string ask_child(const std::function<std::string()>& job);

}  // namespace wavescale
