
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/host/child_process.hpp>
#include <wavescale/run/simulation.hpp>
#include <wavescale/study/sweep/digest.hpp>
#include <wavescale/study/sweep/forecast.hpp>
#include <wavescale/study/sweep/table.hpp>

namespace wavescale::sweep {
namespace {

// Seconds, from the runs that docs/benchmarks.md lists. A sweep scales them by what its own cases take.
constexpr double start_s = 0.02;
constexpr double loggp_message_s = 5e-7;
constexpr double smpi_message_s = 6e-5;
constexpr double sample_s = 2e-7;

double seconds_of(const Workload& workload, const run::Plan& plan) {
  const double samples = static_cast<double>(workload.regions().size()) * workload.ranks() * workload.steps();
  return start_s + samples * sample_s +
         plan.messages * (plan.engine == run::EngineKind::smpi ? smpi_message_s : loggp_message_s);
}

struct Examined {
  Forecast forecast;
  /// Empty if an earlier case had the same.
  std::vector<std::string> columns;

  Fields fields() { return {{"", forecast}, {"columns", columns}}; }
};

/// SimGrid can load only one platform file in a process.
struct NeedsOwnProcess : std::exception {};

/// Appends the config's keys to `keys`, and its texts to `texts`.
void take_apart(const Json& config, std::string& keys, std::vector<std::string>& texts) {
  if (config.is_string()) {
    texts.push_back(config);
  }
  for (auto item = config.begin(); config.is_structured() && item != config.end(); ++item) {
    keys += config.is_object() ? item.key() + ',' : "";
    take_apart(*item, keys, texts);
  }
}

}  // namespace

class Forecaster::Examiner {
 public:
  Examined examine(const Sweep& sweep, const Case& one) try {
    try {
      return examine_with(sweep, one, [](const std::filesystem::path& /*file*/) -> platform::XmlPlatform {
        throw NeedsOwnProcess();
      });
    } catch (const NeedsOwnProcess&) {
      return host::ask_child([&] { return examine_with(sweep, one, run::with_simgrid.read_xml); });
    }
  } catch (const Error& error) {
    throw InputError("in the case {}: {}", one.description, error.what());
  }

 private:
  struct KnownPlatform {
    platform::Platform platform;
    /// That were placed on it in blocks.
    int most_ranks = 0;
    /// By the files that a case reads.
    std::map<std::vector<std::string>, std::string> inputs;
  };

  static constexpr std::size_t most_platforms = 4096;

  Examined examine_with(const Sweep& sweep, const Case& one, const platform::XmlReader& read_xml) {
    KnownPlatform* known = nullptr;
    const auto find_platform = [&](const Json& given) {
      known = &known_platform(given, sweep, read_xml);
      return known->platform;
    };
    const run::Request request =
        run::read_request(sweep.config_of(one), sweep.base_folder, {.known_platform = find_platform});
    const run::Plan plan = run::plan_run(request);
    const int ranks = request.workload->ranks();
    const bool in_blocks = request.placement.kind == platform::Placement::Kind::block;
    if ((!in_blocks || ranks > known->most_ranks) && plan.memory_bytes <= memory_bytes_) {
      const platform::Machine checks_placement(request.platform, ranks, request.placement);
      known->most_ranks = in_blocks ? ranks : known->most_ranks;
    }
    std::string shape = fmt::format("{} {} {} {} {} {}", name_of(plan.engine), plan.network.contention,
                                    request.flushes() > 1, request.trace.has_value(), request.efficiencies,
                                    fmt::join(request.workload->regions(), "\n"));
    std::vector<std::string> texts;
    take_apart(*request.resolved, shape, texts);
    Examined found{{std::string(name_of(plan.engine)), plan.memory_bytes, seconds_of(*request.workload, plan),
                    inputs_of(*known, std::move(texts), sweep)}};
    if (shapes_.insert(shape).second) {
      for (const Json row = row_of(run::blank_result(request, plan)); const auto& cell : row.items()) {
        found.columns.push_back(cell.key());
      }
    }
    return found;
  }

  KnownPlatform& known_platform(const Json& given, const Sweep& sweep, const platform::XmlReader& read_xml) {
    const std::string key = given.dump();
    if (const auto found = platforms_.find(key); found != platforms_.end()) {
      return found->second;
    }
    if (platforms_.size() == most_platforms) {
      platforms_.clear();
    }
    return platforms_.emplace(key, KnownPlatform{platform::read_platform(given, sweep.base_folder, read_xml)})
        .first->second;
  }

  const std::string& inputs_of(KnownPlatform& known, std::vector<std::string> files, const Sweep& sweep) {
    // A recording's folder stands for its trace.
    for (std::size_t at = 0, given = files.size(); at < given; ++at) {
      files.push_back(fmt::format("{}/{}", files[at], run::trace_name));
    }
    std::erase_if(files, [&](const std::string& text) {
      const auto [entry, is_new] = is_file_.try_emplace(text);
      std::error_code no_such_file;
      entry->second = is_new ? is_regular_file(sweep.base_folder / text, no_such_file) : entry->second;
      return !entry->second;
    });
    std::string& digest = digests_[files];
    digest = digest.empty() ? digest_of_files(files, sweep.base_folder) : digest;
    std::string& inputs = known.inputs[files];
    return inputs = inputs.empty() ? digest_of({*known.platform.resolved, digest}) : inputs;
  }

  double memory_bytes_ = available_memory_bytes();
  std::unordered_map<std::string, KnownPlatform> platforms_;
  std::unordered_map<std::string, bool> is_file_;
  std::map<std::vector<std::string>, std::string> digests_;
  /// What decides a result's columns.
  std::set<std::string> shapes_;
};

Forecaster::Forecaster() : examiner_(std::make_unique<Examiner>()) {}
Forecaster::~Forecaster() = default;

Forecasts Forecaster::of(const Sweep& sweep) {
  Forecasts forecasts;
  for (const Case& one : sweep.cases) {
    if (!by_id_.contains(one.id)) {
      const Examined found = examiner_->examine(sweep, one);
      columns_.insert(found.columns.begin(), found.columns.end());
      by_id_.emplace(one.id, found.forecast);
    }
    forecasts.cases.push_back(by_id_.at(one.id));
  }
  for (const std::string& label : sweep.labels) {
    if (columns_.contains(label)) {
      throw InputError("vary.{}: the table has this column already; call the variants something else", label);
    }
  }
  std::set<std::string> columns = columns_;
  columns.insert(sweep.keys.begin(), sweep.keys.end());
  forecasts.columns.assign(columns.begin(), columns.end());
  return forecasts;
}

}  // namespace wavescale::sweep
