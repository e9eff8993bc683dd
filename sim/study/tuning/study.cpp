#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include <wavescale/base/memory.hpp>
#include <wavescale/host/child_process.hpp>
#include <wavescale/host/progress.hpp>
#include <wavescale/study/tuning/study.hpp>
#include <wavescale/workloads/config/config_file.hpp>
#include <wavescale/workloads/config/overrides.hpp>

namespace wavescale::tuning {
namespace {

constexpr std::size_t most_cases = 1'000;
constexpr std::size_t most_trials = 1'000'000;

std::string with_case(const Study& study, std::size_t index, const Error& error) {
  return study.sweep.cases.size() == 1
             ? error.what()
             : fmt::format("in the case {}: {}", study.sweep.cases[index].description, error.what());
}

class Runner {
 public:
  Runner(Study& study, std::size_t jobs) : study_(&study), jobs_(jobs) {
    for (const Scenario& scenario : study.scenarios) {
      trials_.emplace_back(scenario.seeds * scenario.trials_per_seed());
      for (std::size_t trial = 0; trial < trials_.back().size(); ++trial) {
        order_.push_back({trials_.size() - 1, trial});
      }
      all_messages_ += scenario.messages;
      jobs_ =
          std::clamp(static_cast<std::size_t>(memory_bytes_ / scenario.memory_bytes), std::size_t{1}, jobs_);
    }
  }

  void run() {
    host::ask_children(
        order_.size(), jobs_, [&](std::size_t job) { return fields::text_of(make(order_[job])); },
        [&](std::size_t job, const auto& answer) { take(order_[job], answer); });
    for (std::size_t index = 0; index < trials_.size(); ++index) {
      const Scenario& scenario = study_->scenarios[index];
      std::vector<Scores>& scores = study_->scores.emplace_back();
      for (std::size_t seed = 0; seed < scenario.seeds; ++seed) {
        scores.push_back(
            score_trials(std::span(trials_[index])
                             .subspan(seed * scenario.trials_per_seed(), scenario.trials_per_seed())));
      }
    }
  }

 private:
  struct TrialId {
    std::size_t of_case;
    std::size_t number;
  };

  Trial make(TrialId id) const {
    const Scenario& scenario = study_->scenarios[id.of_case];
    return run_trial(scenario, scenario.first_seed + id.number / scenario.trials_per_seed(),
                     id.number % scenario.trials_per_seed());
  }

  void take(TrialId id, const std::function<std::string()>& answer) {
    std::vector<Trial>& trials = trials_[id.of_case];
    try {
      fields::from_text(answer(), trials[id.number]);
    } catch (const Error& error) {
      throw Error("{}", with_case(*study_, id.of_case, error));
    }
    done_messages_ += study_->scenarios[id.of_case].messages / static_cast<double>(trials.size());
    progress_.show("tuning", done_messages_ / all_messages_);
  }

  Study* study_;
  std::size_t jobs_;
  double memory_bytes_ = available_memory_bytes();
  std::vector<std::vector<Trial>> trials_;
  std::vector<TrialId> order_;
  double all_messages_ = 0;
  double done_messages_ = 0;
  host::Progress progress_;
};

void change_base(sweep::Sweep& sweep, const std::string& change) {
  const std::string key = canonical_key(change.substr(0, change.find('=')));
  for (const std::string& varied : sweep.keys) {
    if (key == varied || key.starts_with(varied + '.')) {
      throw InputError("--set: the study varies {}, which would undo it", varied);
    }
  }
  Json base = *sweep.base;
  apply_override(base, change);
  sweep.base = document_of(base);
}

}  // namespace

Study load_study(const std::filesystem::path& file, std::span<const std::string> changes, bool quick) {
  const Json content = load_config(file);
  const Options options(content, "", {});
  const bool is_sweep = options.has("base") || options.has("vary");
  if (is_sweep && options.has("repeats")) {
    options.refuse("repeats", "a tuning study repeats by itself; give base.tune.seeds");
  }
  if (is_sweep && options.has("charts")) {
    options.refuse("charts", "a tuning study draws its own");
  }
  Study study{sweep::read_sweep(is_sweep ? content : Json{{"base", content}}, file.parent_path(), quick)};
  if (study.sweep.cases.size() > most_cases) {
    options.refuse("vary", fmt::format("it gives {} cases, and a tuning study has at most {}",
                                       study.sweep.cases.size(), most_cases));
  }
  for (const std::string& change : changes) {
    change_base(study.sweep, change);
  }
  std::size_t trials = 0;
  for (const sweep::Case& one : study.sweep.cases) {
    try {
      study.scenarios.push_back(read_scenario(study.sweep.config_of(one), study.sweep.base_folder));
    } catch (const InputError& error) {
      throw InputError("{}", with_case(study, study.scenarios.size(), error));
    }
    trials += study.scenarios.back().seeds * study.scenarios.back().trials_per_seed();
    if (trials > most_trials) {
      throw InputError(
          "tune.seeds: the study takes over {} runs, which is the limit; use fewer seeds, candidates or "
          "cases",
          most_trials);
    }
  }
  return study;
}

Forecast::Forecast(const Study& study) : cases(study.scenarios.size()) {
  std::set<std::string> used;
  for (const Scenario& scenario : study.scenarios) {
    runs += scenario.seeds * scenario.trials_per_seed();
    messages += scenario.messages;
    used.insert(scenario.engine);
  }
  messages = std::round(messages);
  engines.assign(used.begin(), used.end());
}

void run_study(Study& study, std::size_t jobs) {
  Runner(study, jobs).run();
}

}  // namespace wavescale::tuning
