#include <algorithm>

#include <wavescale/run/simulation.hpp>
#include <wavescale/study/tuning/trial.hpp>

namespace wavescale::tuning {
namespace {

/// Comes between a workload and its collectives, to delay ranks, and to put a tuner where a program would.
class Harness final : public Collectives {
 public:
  Harness(const Scenario& scenario, const run::Request& config, std::uint64_t seed, std::size_t number)
      : Collectives(config.workload->collectives()),
        scenario_(&scenario),
        workload_(config.workload.get()),
        seed_(seed),
        ranks_(static_cast<std::size_t>(scenario.ranks)),
        log_(config.new_log()) {
    if (number < scenario.combinations()) {
      scenario.select(number, *this);
    } else {
      technique_ = techniques.at(number - scenario.combinations());
    }
    log_.flush = [this](Comm& comm) { return end_step(comm); };
  }

  Task<> run_rank(Comm& comm) {
    Rank& me = state_of(comm);
    co_await comm.align();
    me.began_at = comm.clock();
    if (technique_) {
      co_await me.tuner.emplace(comm, scenario_->candidates, scenario_->settings_for(*technique_)).begin();
    }
    co_await workload_->run(comm, log_);
    co_await end_step(comm);  // the log has none after the last

    const double seconds = comm.clock() - me.began_at;
    trial_.step_s = std::max(trial_.step_s, seconds / scenario_->steps);
    trial_.outside_s += (seconds - me.inside_s) / scenario_->steps / scenario_->ranks;
  }

  Task<> run(CollectiveKind kind, Group group, std::uint64_t bytes) override {
    const auto tuned = std::ranges::find(scenario_->kinds, kind);
    return tuned == scenario_->kinds.end()
               ? Collectives::run(kind, group, bytes)
               : run_tuned(static_cast<std::size_t>(tuned - scenario_->kinds.begin()),
                           CollectiveCall::sized(kind, group, bytes));
  }

  Trial result() {
    if (const std::optional<Tuner>& tuner = ranks_.front().tuner) {
      trial_.choice = tuner->winning_combination();
      for (std::size_t combination = 0; combination < scenario_->combinations(); ++combination) {
        trial_.estimates.push_back(tuner->estimate(combination));
      }
    }
    return trial_;
  }

 private:
  struct Rank {
    std::optional<Tuner> tuner;
    int step = 0;
    bool delayed = false;
    double began_at = 0;
    double inside_s = 0;
  };

  Rank& state_of(const Comm& comm) { return ranks_[static_cast<std::size_t>(comm.rank())]; }

  Task<> run_tuned(std::size_t collective, CollectiveCall call) {
    Comm& comm = call.group.comm();
    Rank& me = state_of(comm);
    if (!std::exchange(me.delayed, true)) {
      co_await comm.compute(scenario_->arrival(seed_, comm.rank(), me.step));
    }
    const double called_at = comm.clock();
    if (me.tuner) {
      co_await me.tuner->run(collective, call);
    } else {
      co_await selected(call.kind).run(call);
    }
    me.inside_s += comm.clock() - called_at;
  }

  Task<> end_step(Comm& comm) {
    Rank& me = state_of(comm);
    me.delayed = false;
    ++me.step;
    if (me.tuner) {
      co_await me.tuner->end();
    }
    for (std::size_t technique = 0; technique < techniques.size(); ++technique) {
      if (me.step == scenario_->search_steps(techniques[technique])) {
        trial_.reached_s[technique] = std::max(trial_.reached_s[technique], comm.clock() - me.began_at);
      }
    }
    if (me.tuner) {
      co_await me.tuner->begin();
    }
  }

  const Scenario* scenario_;
  Workload* workload_;
  std::uint64_t seed_;
  std::optional<Technique> technique_;
  std::vector<Rank> ranks_;
  LoadLog log_;
  Trial trial_;
};

}  // namespace

Trial run_trial(const Scenario& scenario, std::uint64_t seed, std::size_t number) {
  const run::Request config = scenario.run_config(seed);
  const auto harness = std::make_shared<Harness>(scenario, config, seed, number);
  config.workload->use(harness);
  run::Simulation(config, run::plan_run(config)).run([&](Comm& comm) { return harness->run_rank(comm); });
  return harness->result();
}

}  // namespace wavescale::tuning
