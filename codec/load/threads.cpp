#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include <wavescale/load/threads.hpp>

namespace wavescale {

void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::mutex failure_lock;
  std::exception_ptr failure;
  std::size_t failed_at = count;
  const auto take_tasks = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        task(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failure_lock);
        if (index < failed_at) {
          failed_at = index;
          failure = std::current_exception();
        }
      }
    }
  };
  const std::size_t workers =
      std::min<std::size_t>(count, threads == 0 ? std::thread::hardware_concurrency() : threads);
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < workers) {
    helpers.emplace_back(take_tasks);
  }
  take_tasks();
  helpers.clear();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace wavescale
