#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <wavescale/base/error.hpp>
#include <wavescale/study/child_process.hpp>

namespace wavescale {
namespace {

std::atomic<pid_t> running_child;

void end_child(int /*signal*/) {
  kill(running_child, SIGTERM);  // SimGrid answers SIGINT by listing every rank
}

}  // namespace

int run_in_child(const std::function<int()>& job) {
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
  running_child = child;
  const auto on_interrupt = std::signal(SIGINT, end_child);
  const auto on_terminate = std::signal(SIGTERM, end_child);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_terminate);
  if (WIFSIGNALED(status)) {
    throw Error("the simulation did not finish: {}{}", strsignal(WTERMSIG(status)),
                WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
  }
  return WEXITSTATUS(status);
}

}  // namespace wavescale
