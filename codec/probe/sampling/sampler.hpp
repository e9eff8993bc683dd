// Where one thread computes, region by region. The thread itself only notes which region each stretch of its
// time was in, and only if a sample fell into it. A thread of the sampler's own unwinds and counts.
#pragma once

#include <array>
#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include <wavescale/probe/options.hpp>
#include <wavescale/probe/sampling/unwinder.hpp>

namespace wavescale::probe {

struct SampledStack {
  std::uint32_t region = 0;
  /// Innermost first.
  std::vector<CodeAddress> addresses;
  double seconds = 0;
  /// What it took in the region's long visits, beyond what it takes in as many others.
  double swing_s = 0;
};

class Sampler {
 public:
  /// For the calling thread. Null if this system does not allow it.
  static std::unique_ptr<Sampler> start(Sampling how);
  explicit Sampler(std::unique_ptr<StackSource> source);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

  /// The thread spent `seconds` in the region between those times. Named regions come before the one that
  /// `encloses` them.
  void visit(std::uint32_t region, bool encloses, double from_wall, double to_wall, double seconds);

  /// Stops, and returns the heaviest stacks.
  std::vector<SampledStack> finish(std::size_t most);
  /// After that, the CPU time that its own thread took.
  double seconds_spent() const { return seconds_spent_; }

 private:
  struct Visit {
    std::uint32_t region;
    bool encloses;
    bool is_long;
    double from_wall;
    double to_wall;
  };
  struct Sample {
    double wall;
    double seconds;
    const Addresses* stack;
  };
  /// In the usual visits, and in the long ones.
  using Split = std::array<double, 2>;
  struct Region {
    double mean_s = 0;
    Split visits{};
  };

  void work();
  void take(const StackCopy& copy);
  void count(const Visit& visit);
  void stop();

  std::unique_ptr<StackSource> source_;

  // The sampled thread's.
  std::vector<Region> regions_;
  /// The source's progress at the last visit, and at the last that enclosed.
  std::array<std::uint64_t, 2> seen_{};

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Visit> visits_;
  bool stopping_ = false;

  // The sampler's own thread's.
  std::unique_ptr<Unwinder> unwinder_;
  std::set<Addresses> stacks_;
  /// In order of time.
  std::vector<Sample> uncounted_;
  std::map<std::pair<std::uint32_t, const Addresses*>, Split> counted_;
  double seconds_spent_ = 0;
  std::thread thread_;
};

}  // namespace wavescale::probe
