#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/study/child_process.hpp>

namespace wavescale {
namespace {

std::atomic<pid_t> running_child;

void end_child(int /*signal*/) {
  kill(running_child, SIGTERM);  // SimGrid answers SIGINT by listing every rank
}

}  // namespace

pid_t start_child(const std::function<int()>& job) {
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) {
    throw Error("cannot start a process: {}", std::strerror(errno));
  }
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int status = getppid() == parent ? job() : EXIT_FAILURE;
    std::fflush(nullptr);
    std::_Exit(status);  // taking a million ranks apart one by one would only cost time
  }
  return child;
}

std::string ChildEnd::cause() const {
  return fmt::format("the simulation did not finish: {}{}", strsignal(signal),
                     signal == SIGKILL ? ", perhaps for lack of memory" : "");
}

ChildEnd wait_for_child(pid_t child) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(child, &status, 0)) < 0) {
    if (errno != EINTR) {
      throw Error("cannot wait for a process: {}", std::strerror(errno));
    }
  }
  return WIFSIGNALED(status) ? ChildEnd{ended, EXIT_FAILURE, WTERMSIG(status)}
                             : ChildEnd{ended, WEXITSTATUS(status)};
}

int run_in_child(const std::function<int()>& job) {
  // These wait until there is a child to pass them on to.
  sigset_t requests;
  sigset_t usual;
  sigemptyset(&requests);
  sigaddset(&requests, SIGINT);
  sigaddset(&requests, SIGTERM);
  sigprocmask(SIG_BLOCK, &requests, &usual);
  running_child = start_child([&] {
    sigprocmask(SIG_SETMASK, &usual, nullptr);
    return job();
  });
  const auto on_interrupt = std::signal(SIGINT, end_child);
  const auto on_terminate = std::signal(SIGTERM, end_child);
  sigprocmask(SIG_SETMASK, &usual, nullptr);
  const ChildEnd end = wait_for_child(running_child);
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_terminate);
  if (end.signal != 0) {
    throw Error("{}", end.cause());
  }
  return end.status;
}

Question::Question(const std::function<std::string()>& job)
    : shared_(memfd_create("answer", MFD_CLOEXEC)),
      path_(fmt::format("/proc/self/fd/{}", shared_)),
      child_(start_child([&] {
        try {
          return std::ofstream(path_) << job() ? EXIT_SUCCESS : EXIT_FAILURE;
        } catch (const std::exception& error) {
          std::ofstream(path_) << error.what();
          return EXIT_FAILURE;
        }
      })) {}

Question::~Question() {
  if (child_ > 0) {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }
  close(shared_);
}

std::string Question::answer(const ChildEnd& end) {
  child_ = 0;
  std::string text = read_text(path_);
  if (end.status != EXIT_SUCCESS) {
    throw Error("{}", end.signal != 0 ? end.cause() : text);
  }
  return text;
}

std::string ask_child(const std::function<std::string()>& job) {
  Question question(job);
  return question.answer(wait_for_child(question.child()));
}

}  // namespace wavescale
