#include <algorithm>

#include <wavescale/engine/loggp/loggops.hpp>
#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/platform/machine.hpp>
#include <wavescale/study/child_process.hpp>
#include <wavescale/study/plan.hpp>
#include <wavescale/tuning/scenario.hpp>

namespace wavescale::tuning {
namespace {

constexpr int rehearsed_steps = 8;
constexpr double even_enough = 0.99;  // a step load balance

/// Notes which collectives rank 0 calls in which step.
class Listener final : public Collectives {
 public:
  Task<> run(CollectiveKind kind, Group group, std::uint64_t bytes) override {
    if (group.comm().rank() == 0) {
      steps_with[std::string(name_of(kind))][std::to_string(step)] = true;
    }
    return Collectives::run(kind, group, bytes);
  }

  Task<> end_step(const Comm& comm) {
    step += comm.rank() == 0 ? 1 : 0;
    co_return;
  }

  Json steps_with = Json::object();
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

/// A few steps on a network that takes no time.
Json rehearse(Scenario scenario) {
  scenario.run["steps"] = rehearsed_steps;
  const RunConfig config = scenario.run_config(scenario.first_seed);
  check_memory(plan_run(config));
  Workload& workload = *config.workload;
  const auto listener = std::make_shared<Listener>();
  workload.use(listener);
  LoadLog log({0, static_cast<std::size_t>(workload.ranks())}, workload.regions().size(), rehearsed_steps);
  log.flush = [&](Comm& comm) { return listener->end_step(comm); };
  const Simulated simulated = simulate_loggops({0, 0, 0, 0, 0}, workload.ranks(),
                                               [&](Comm& comm) { return workload.run(comm, log); });
  if (listener->step + 1 != rehearsed_steps) {
    throw InputError("workload: it has no point between steps at which a tuner could end an iteration");
  }
  return {{"ranks", workload.ranks()},
          {"step_s", std::ranges::max(simulated.finish_s) / rehearsed_steps},
          {"balance", step_balance(log, workload.ranks())},
          {"steps_with", listener->steps_with}};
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

void read_tuned(const Options& options, const Json& steps_with, Scenario& scenario) {
  const CollectiveKind usual =
      steps_with.contains("alltoall") ? CollectiveKind::alltoall : CollectiveKind::allreduce;
  for (const CollectiveKind kind : collective_kinds) {
    const std::string key(name_of(kind));
    if (!options.has(key) && (kind != usual || !options.keys().empty())) {
      continue;
    }
    if (const std::size_t steps = steps_with.value(key, Json()).size(); steps < rehearsed_steps) {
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
  if (search > max_steps) {
    throw InputError("tune.iterations: the search would take {} steps, and the limit is {}", search,
                     max_steps);
  }
  const Options run(scenario.run, "", {});
  scenario.steps = run.count("steps", {1, max_steps}, static_cast<int>(search));
  if (scenario.steps < search) {
    run.refuse("steps",
               fmt::format("the search among {} candidates takes {}; give at least as many, leave the key "
                           "out, or lower tune.iterations",
                           scenario.combinations(), search));
  }
  scenario.run["steps"] = scenario.steps;
}

Json forecast(const Scenario& scenario) {
  RunConfig config = scenario.run_config(scenario.first_seed);
  double messages = 0;
  for (std::size_t combination = 0; combination < scenario.combinations(); ++combination) {
    scenario.select(combination, config.workload->collectives());
    messages += plan_run(config).messages;
  }
  messages *= static_cast<double>(scenario.seeds * scenario.trials_per_seed()) /
              static_cast<double>(scenario.combinations());
  // "auto" goes by the whole of the work, and then every trial has to be on that engine.
  if (!config.engine.engine &&
      choose_engine(config.engine, config.workload->ranks(), messages, 0).engine == Engine::loggp) {
    config.engine.engine = Engine::loggp;
  }
  Plan plan = plan_run(config);
  config.engine.engine = plan.engine;
  for (std::size_t combination = 0; combination < scenario.combinations(); ++combination) {
    scenario.select(combination, config.workload->collectives());
    const Plan own = plan_run(config);
    plan.memory_bytes = std::max(plan.memory_bytes, own.memory_bytes);
    plan.eager_sends = plan.eager_sends && own.eager_sends;
  }
  check_memory(plan);
  const Machine checks_placement(config.platform, config.workload->ranks(), config.placement);
  return {
      {"engine", name_of(plan.engine)},    {"eager_sends", plan.eager_sends},   {"messages", messages},
      {"memory_bytes", plan.memory_bytes}, {"notes", config.workload->notes()}, {"config", *config.resolved}};
}

void settle_engine(Scenario& scenario) {
  const Json found = ask_child([&] { return forecast(scenario); });
  scenario.engine = found["engine"];
  scenario.messages = found["messages"];
  scenario.memory_bytes = found["memory_bytes"];
  scenario.resolved = found["config"];
  scenario.run.update({{"engine", scenario.engine}, {"eager_sends", found["eager_sends"]}});
  scenario.notes.insert(scenario.notes.end(), found["notes"].begin(), found["notes"].end());
  if (found["eager_sends"] == false) {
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

RunConfig Scenario::run_config(std::uint64_t seed) const {
  Json config = run;
  config["seed"] = seed;
  return read_run_config(config, folder, {read_simgrid_xml});
}

Scenario read_scenario(Json config, const std::filesystem::path& folder) {
  const Options whole(config, "", folder);
  const Options tune = whole.object("tune");
  const TunerSettings usual;
  Scenario scenario{.run = std::move(config),
                    .folder = folder,
                    .settings = {.iterations = tune.count("iterations", {1, 1e6}, usual.iterations),
                                 .span = tune.count("span", {1, 1e6}, usual.span),
                                 .interleave = tune.flag("interleave", usual.interleave)},
                    .first_seed = static_cast<std::uint64_t>(whole.integer("seed", {0, 0x1p52}, 1)),
                    .seeds = static_cast<std::size_t>(tune.count("seeds", {1, 1000}, 5))};
  scenario.run.erase("tune");
  for (const char* key : {"codec", "flush_every", "keep_exact", "expect", "trace", "efficiencies"}) {
    if (scenario.run.erase(key) > 0) {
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
    scenario.run["workload"]["noise"] = 0;
  }

  const Json rehearsal = ask_child([&] { return rehearse(scenario); });
  if (const double balance = rehearsal["balance"]; silenced && balance < even_enough) {
    scenario.notes.push_back(
        fmt::format("the workload is uneven by itself, with a step load balance of {:.2f}; the arrival "
                    "pattern adds to that",
                    balance));
  }
  scenario.ranks = rehearsal["ranks"];
  scenario.arrival = read_arrival(tune, scenario.ranks, rehearsal["step_s"]);
  read_tuned(tune.object("candidates"), rehearsal["steps_with"], scenario);
  tune.check_all_read();
  settle_steps(scenario);
  settle_engine(scenario);
  scenario.resolved["tune"] = tune.resolved();
  return scenario;
}

}  // namespace wavescale::tuning
