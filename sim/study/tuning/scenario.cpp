#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include <wavescale/engine/event/loggops.hpp>
#include <wavescale/host/child_process.hpp>
#include <wavescale/run/simulation.hpp>
#include <wavescale/study/tuning/scenario.hpp>
#include <wavescale/workloads/config/overrides.hpp>

namespace wavescale::tuning {
namespace {

constexpr int rehearsed_steps = 8;
constexpr double even_enough = 0.99;  // a step load balance

/// Notes which collectives rank 0 calls in which step.
class Listener final : public Collectives {
 public:
  Task<> run(CollectiveKind kind, Group group, std::uint64_t bytes) override {
    if (group.comm().rank() == 0) {
      steps_with.at(static_cast<std::size_t>(kind)).insert(step);
    }
    return Collectives::run(kind, group, bytes);
  }

  Task<> end_step(const Comm& comm) {
    step += comm.rank() == 0 ? 1 : 0;
    co_return;
  }

  std::array<std::set<int>, collective_kinds.size()> steps_with;
  int step = 0;
};

double step_balance(LoadLog& log, int ranks) {
  double means = 0;
  double maxima = 0;
  for (std::size_t step = 0; step < rehearsed_steps; ++step) {
    double most = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      double load = 0;
      for (std::size_t cell = step; cell < log.loads_of(rank).size(); cell += rehearsed_steps) {
        load += std::isfinite(log.loads_of(rank)[cell]) ? log.loads_of(rank)[cell] : 0;
      }
      means += load / ranks;
      most = std::max(most, load);
    }
    maxima += most;
  }
  return maxima > 0 ? means / maxima : 1;
}

void change(Document& config, std::string_view key, const Json& value) {
  Json changed = *config;
  set_key(changed, key, value);
  config = document_of(std::move(changed));
}

struct Rehearsal {
  int ranks = 0;
  double step_s = 0;
  double balance = 0;
  /// For each kind of collective, in how many steps it is called.
  std::array<std::size_t, collective_kinds.size()> steps_with{};

  Fields fields() {
    return {{"ranks", ranks}, {"step_s", step_s}, {"balance", balance}, {"steps_with", steps_with}};
  }
};

/// A few steps on a network that takes no time.
Rehearsal rehearse(Scenario scenario) {
  change(scenario.run, "steps", rehearsed_steps);
  const run::Request config = scenario.run_config(scenario.first_seed);
  run::check_memory(run::plan_run(config));
  Workload& workload = *config.workload;
  const auto listener = std::make_shared<Listener>();
  workload.use(listener);
  LoadLog log = workload.new_log();
  log.flush = [&](Comm& comm) { return listener->end_step(comm); };
  const engine::Simulated simulated =
      engine::LogGopsEngine({0, 0, 0, 0, 0}, workload.ranks()).run([&](Comm& comm) {
        return workload.run(comm, log);
      });
  if (listener->step + 1 != rehearsed_steps) {
    throw InputError("workload: it has no point between steps at which a tuner could end an iteration");
  }
  Rehearsal found{workload.ranks(), std::ranges::max(simulated.finish_s) / rehearsed_steps,
                  step_balance(log, workload.ranks())};
  std::ranges::transform(listener->steps_with, found.steps_with.begin(), std::ranges::size);
  return found;
}

Candidates read_candidates(const Options& options, CollectiveKind kind) {
  const std::string_view key = name_of(kind);
  if (!options.is_list(key)) {
    options.choice(key, std::vector<std::string>{"all"}, "all");
    return usual_candidates(kind);
  }
  Candidates candidates;
  for (const std::string& name : options.texts(key)) {
    try {
      candidates.push_back(find_algorithm(kind, canonical_key(name)));
    } catch (const InputError& error) {
      options.refuse(key, error.what());
    }
    if (std::ranges::count(candidates, candidates.back().name, &CollectiveAlgorithm::name) > 1) {
      options.refuse(key, fmt::format(R"("{}" is given twice)", name));
    }
  }
  if (candidates.empty()) {
    options.refuse(key, R"(give some algorithms, or "all")");
  }
  return candidates;
}

void read_tuned(const Options& options, const Rehearsal& rehearsal, Scenario& scenario) {
  const auto steps_with = [&](CollectiveKind kind) {
    return rehearsal.steps_with.at(static_cast<std::size_t>(kind));
  };
  const CollectiveKind usual =
      steps_with(CollectiveKind::alltoall) > 0 ? CollectiveKind::alltoall : CollectiveKind::allreduce;
  for (const CollectiveKind kind : collective_kinds) {
    const std::string key(name_of(kind));
    if (!options.has(key) && (kind != usual || !options.keys().empty())) {
      continue;
    }
    if (const std::size_t steps = steps_with(kind); steps < rehearsed_steps) {
      options.refuse(
          key,
          fmt::format("the workload calls it in {} of its first {} steps, and a tuner needs it in each{}",
                      steps, rehearsed_steps,
                      kind == CollectiveKind::allreduce ? "; set workload.allreduce_every to 1" : ""));
    }
    scenario.kinds.push_back(kind);
    scenario.candidates.push_back(read_candidates(options, kind));
  }
  options.check_all_read();
  if (scenario.combinations() < 2) {
    options.refuse("", "one candidate leaves nothing to choose");
  }
}

/// Every trial has the same steps, so that it can be held against the others step by step.
void settle_steps(Scenario& scenario) {
  const std::int64_t search = scenario.search_steps(Technique::enhanced_timer);
  if (search > run::max_steps) {
    throw InputError("tune.iterations: the search would take {} steps, and the limit is {}", search,
                     run::max_steps);
  }
  const Options run(*scenario.run, "", {});
  scenario.steps = run.count("steps", {1, run::max_steps}, static_cast<int>(search));
  if (scenario.steps < search) {
    run.refuse("steps",
               fmt::format("the search among {} candidates takes {}; give at least as many, leave the key "
                           "out, or lower tune.iterations",
                           scenario.combinations(), search));
  }
  change(scenario.run, "steps", scenario.steps);
}

/// For all trials together.
struct Settled {
  run::Plan plan;
  std::vector<std::string> notes;
  Document config;

  Fields fields() {
    return {{"engine", fields::Choice(plan.engine, run::engine_names)},
            {"", plan.network},
            {"messages", plan.messages},
            {"memory_bytes", plan.memory_bytes},
            {"notes", notes},
            {"config", config}};
  }
};

Settled forecast(const Scenario& scenario) {
  run::Request config = scenario.run_config(scenario.first_seed);
  double messages = 0;
  for (std::size_t combination = 0; combination < scenario.combinations(); ++combination) {
    scenario.select(combination, config.workload->collectives());
    messages += run::plan_run(config).messages;
  }
  messages *= static_cast<double>(scenario.seeds * scenario.trials_per_seed()) /
              static_cast<double>(scenario.combinations());
  // "auto" goes by the whole of the work, and then every trial has to be on that engine.
  if (!config.engine.engine &&
      choose_engine(config.engine, config.workload->ranks(),
                    {.messages = messages, .in_flight = static_cast<double>(config.workload->ranks())})
              .engine == run::EngineKind::loggp) {
    config.engine.engine = run::EngineKind::loggp;
  }
  run::Plan plan = run::plan_run(config);
  config.engine.engine = plan.engine;
  for (std::size_t combination = 0; combination < scenario.combinations(); ++combination) {
    scenario.select(combination, config.workload->collectives());
    const run::Plan own = run::plan_run(config);
    plan.memory_bytes = std::max(plan.memory_bytes, own.memory_bytes);
    plan.network.eager_sends = plan.network.eager_sends && own.network.eager_sends;
  }
  run::check_memory(plan);
  const run::Simulation checks_placement(config, plan);
  plan.messages = messages;
  return {plan, config.workload->notes(), config.resolved};
}

void settle_engine(Scenario& scenario) {
  const Settled found = host::ask_child([&] { return forecast(scenario); });
  scenario.engine = name_of(found.plan.engine);
  scenario.messages = found.plan.messages;
  scenario.memory_bytes = found.plan.memory_bytes;
  scenario.resolved = found.config;
  change(scenario.run, "engine", scenario.engine);
  change(scenario.run, "eager_sends", found.plan.network.eager_sends);
  scenario.notes.insert(scenario.notes.end(), found.notes.begin(), found.notes.end());
  if (!found.plan.network.eager_sends) {
    scenario.notes.emplace_back("eager sends are off: each send waits for its receive");
  }
  if (scenario.engine == "loggp" && scenario.kinds.front() == CollectiveKind::alltoall) {
    scenario.notes.emplace_back(
        "loggp is quicker than smpi on a congested all-to-all, and may rank its algorithms otherwise");
  }
}

}  // namespace

std::string Scenario::name_of(std::size_t combination) const {
  std::string name;
  for (std::size_t tuned = 0; tuned < candidates.size(); ++tuned) {
    name += fmt::format("{}{}", tuned > 0 ? " + " : "",
                        candidates[tuned][candidate_in(candidates, combination, tuned)].name);
  }
  return name;
}

void Scenario::select(std::size_t combination, Collectives& collectives) const {
  for (std::size_t tuned = 0; tuned < kinds.size(); ++tuned) {
    collectives.select(kinds[tuned], candidates[tuned][candidate_in(candidates, combination, tuned)]);
  }
}

TunerSettings Scenario::settings_for(Technique technique) const {
  TunerSettings changed = settings;
  changed.technique = technique;
  return changed;
}

run::Request Scenario::run_config(std::uint64_t seed) const {
  Json config = *run;
  config["seed"] = seed;
  return run::read_request(config, folder, run::with_simgrid);
}

Scenario read_scenario(Json config, const std::filesystem::path& folder) {
  const Options whole(config, "", folder);
  const Options tune = whole.object("tune");
  const TunerSettings usual;
  Scenario scenario{.folder = folder,
                    .settings = {.iterations = tune.count("iterations", {1, 1e6}, usual.iterations),
                                 .span = tune.count("span", {1, 1e6}, usual.span),
                                 .interleave = tune.flag("interleave", usual.interleave)},
                    .first_seed = static_cast<std::uint64_t>(whole.integer("seed", {0, 0x1p52}, 1)),
                    .seeds = static_cast<std::size_t>(tune.count("seeds", {1, 1000}, 5))};
  config.erase("tune");
  for (const char* key : {"codec", "flush_every", "keep_exact", "expect", "trace", "efficiencies"}) {
    if (config.erase(key) > 0) {
      scenario.notes.push_back(fmt::format(R"("{}" has no effect on tuning)", key));
    }
  }
  const Options workload = whole.required_object("workload");
  if (canonical_key(workload.text("kind")) == "replay") {
    workload.refuse("kind",
                    "a replay has no iterations to tune over; compare algorithms with its `collectives`");
  }
  const bool silenced = !is_workloads_own(tune) && !workload.has("noise");
  if (silenced) {
    config["workload"]["noise"] = 0;
  }
  scenario.run = document_of(std::move(config));

  const Rehearsal rehearsal = host::ask_child([&] { return rehearse(scenario); });
  if (const double balance = rehearsal.balance; silenced && balance < even_enough) {
    scenario.notes.push_back(
        fmt::format("the workload is uneven by itself, with a step load balance of {:.2f}; the arrival "
                    "pattern adds to that",
                    balance));
  }
  scenario.ranks = rehearsal.ranks;
  scenario.arrival = read_arrival(tune, scenario.ranks, rehearsal.step_s);
  read_tuned(tune.object("candidates"), rehearsal, scenario);
  tune.check_all_read();
  settle_steps(scenario);
  settle_engine(scenario);
  change(scenario.resolved, "tune", tune.resolved());
  return scenario;
}

}  // namespace wavescale::tuning
