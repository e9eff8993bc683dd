#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <list>
#include <map>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/study/child_process.hpp>
#include <wavescale/study/simulate.hpp>
#include <wavescale/sweep/runner.hpp>
#include <wavescale/sweep/table.hpp>

namespace wavescale {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

std::string as_time(double seconds) {
  return format_quantity(seconds, Dimension::time);
}

/// Until this process ends. Where the file system has no locks, it goes on without.
void hold_lock(const fs::path& path, int kind) {
  flock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), kind);
}

std::string last_line_of(const fs::path& log) {
  const std::string text = fs::exists(log) ? read_text(log) : "";
  return std::string(split(trim(text), '\n').back());
}

class Runner {
 public:
  Runner(const SweepFolder& folder, const RunnerOptions& options, std::list<std::size_t> waiting)
      : folder_(&folder), options_(&options), waiting_(std::move(waiting)), total_(waiting_.size()) {
    for (const std::size_t index : waiting_) {
      if (const double needed = forecast(index).memory_bytes; needed > memory_bytes_) {
        throw InputError(
            "the case {} needs about {} of memory, and {} is available; exclude it, or use a larger host",
            folder.sweep.cases[index].description, format_quantity(needed, Dimension::size),
            format_quantity(memory_bytes_, Dimension::size));
      }
      waiting_s_ += forecast(index).seconds;
    }
  }

  void run_all() {
    for (const std::size_t index : waiting_) {
      folder_->of_case(index).forget_failure();
    }
    while (!waiting_.empty() || !running_.empty()) {
      start_what_fits();
      refresh_table();
      const ChildEnd end = wait_for_child();
      if (const auto child = running_.extract(end.child)) {
        conclude(child.mapped(), end);
      }
    }
  }

 private:
  struct Running {
    std::size_t index = 0;
    Clock::time_point began = Clock::now();
  };

  const Forecast& forecast(std::size_t index) const { return folder_->forecasts.cases[index]; }

  void start_what_fits() {
    for (auto next = waiting_.begin(); next != waiting_.end() && running_.size() < options_->jobs;) {
      if (!running_.empty() && busy_bytes_ + forecast(*next).memory_bytes > own_memory_bytes()) {
        ++next;
        continue;
      }
      const std::size_t index = *next;
      next = waiting_.erase(next);
      fs::create_directories(folder_->of_case(index).path());
      running_.emplace(start_child([&] { return run_here(index); }), Running{index});
      busy_bytes_ += forecast(index).memory_bytes;
      waiting_s_ -= forecast(index).seconds;
    }
  }

  double own_memory_bytes() const { return memory_bytes_ / static_cast<double>(options_->shard.on_host); }

  /// In the child, whose last line is then the reason for a failure.
  int run_here(std::size_t index) const try {
    const CaseFolder place = folder_->of_case(index);
    if (utsname host{}; options_->shard.on_host > 1 && uname(&host) == 0) {
      // A case that needs more than its shard's part of the memory has the host to itself.
      hold_lock(folder_->out / "cases" / fmt::format(".lock-{}", host.nodename),
                forecast(index).memory_bytes > own_memory_bytes() ? LOCK_EX : LOCK_SH);
    }
    hold_lock(place.path() / ".lock", LOCK_EX);
    if (place.result()) {
      return EXIT_SUCCESS;  // another sweep had the lock
    }
    if (std::freopen(place.log().c_str(), "w", stderr) == nullptr) {
      return EXIT_FAILURE;
    }
    place.begin();
    const Sweep& sweep = folder_->sweep;
    const RunConfig config =
        read_run_config(sweep.config_of(sweep.cases[index]), sweep.base_folder, {read_simgrid_xml});
    const Machine machine(config.platform, config.workload->ranks(), config.placement);
    simulate_run(config, plan_run(config), machine, RunFolder(place.path(), getpid()));
    fs::remove(place.log());
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::print(stderr, "\n{}\n", error.what());
    return EXIT_FAILURE;
  }

  void conclude(const Running& ended, const ChildEnd& end) {
    const Case& one = folder_->sweep.cases[ended.index];
    const CaseFolder place = folder_->of_case(ended.index);
    busy_bytes_ -= forecast(ended.index).memory_bytes;
    std::string outcome = "took " + as_time(seconds_since(ended.began));
    if (place.result()) {
      taken_s_ += seconds_since(ended.began);
      forecast_s_ += forecast(ended.index).seconds;
    } else {
      const Failure failure{end.signal != 0 ? end.cause() : last_line_of(place.log()), options_->rerun(one),
                            options_->shard.launch};
      fs::remove_all(RunFolder::staging_of(place.path(), end.child));
      place.record(failure);
      outcome = "failed: " + failure.message;
    }
    const std::size_t left = waiting_.size() + running_.size();
    fmt::print(stderr, "[{}/{}] {} {}{}\n", total_ - left, total_, one.description, outcome,
               left > 0 ? fmt::format("; about {} left", as_time(std::ceil(seconds_left()))) : "");
  }

  double seconds_left() const {
    const double pace = forecast_s_ > 0 ? taken_s_ / forecast_s_ : 1;
    double all = waiting_s_ * pace;
    double longest = 0;
    for (const auto& [child, one] : running_) {
      const double left = std::max(forecast(one.index).seconds * pace - seconds_since(one.began), 0.0);
      all += left;
      longest = std::max(longest, left);
    }
    return std::max({longest, all / static_cast<double>(options_->jobs), 1.0});
  }

  /// So that a long sweep can be looked at, for a small part of its time.
  void refresh_table() {
    if (const auto now = Clock::now(); now >= next_table_) {
      publish_table(*folder_);
      next_table_ =
          Clock::now() + 50 * static_cast<std::int64_t>(options_->shard.count) * (Clock::now() - now);
    }
  }

  const SweepFolder* folder_;
  const RunnerOptions* options_;
  std::list<std::size_t> waiting_;
  std::size_t total_;
  std::map<pid_t, Running> running_;
  double memory_bytes_ = available_memory_bytes();
  double busy_bytes_ = 0;
  /// As forecast for the waiting cases, and as taken and forecast for the finished ones.
  double waiting_s_ = 0;
  double taken_s_ = 0;
  double forecast_s_ = 0;
  Clock::time_point next_table_;
};

}  // namespace

std::size_t run_cases(const SweepFolder& folder, std::span<const std::size_t> cases,
                      const RunnerOptions& options) {
  std::list<std::size_t> waiting;
  std::ranges::copy_if(cases, std::back_inserter(waiting),
                       [&](std::size_t index) { return !folder.of_case(index).result(); });
  Runner runner(folder, options, waiting);
  if (std::error_code problem; fs::create_directories(folder.out / "cases", problem), problem) {
    throw InputError("--out: cannot write in \"{}\": {}", folder.out.string(), problem.message());
  }
  double all_s = 0;
  for (const std::size_t index : waiting) {
    all_s += folder.forecasts.cases[index].seconds;
  }
  fmt::print(stderr, "cases to run: {}, finished before: {}; roughly {} of CPU time\n", waiting.size(),
             cases.size() - waiting.size(), as_time(std::ceil(all_s)));
  runner.run_all();
  return waiting.size();
}

}  // namespace wavescale
