#include <algorithm>
#include <array>
#include <cmath>

#include <wavescale/base/files.hpp>
#include <wavescale/base/rounding.hpp>
#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/platform/machine.hpp>
#include <wavescale/sensitivity/sensitivity.hpp>
#include <wavescale/sensitivity/tolerance.hpp>
#include <wavescale/study/child_process.hpp>
#include <wavescale/study/plan.hpp>
#include <wavescale/study/result_files.hpp>
#include <wavescale/study/traffic.hpp>
#include <wavescale/sweep/runner.hpp>
#include <wavescale/sweep/table.hpp>

namespace wavescale {
namespace {

constexpr int sensitivity_version = 1;
constexpr std::array tolerated_slowdowns{0.01, 0.02, 0.05};
constexpr int most_refinements = 5;
/// Of an amount, which names its case.
constexpr int digits = 4;

bool is_per_byte(Parameter parameter) {
  return parameter == Parameter::byte_gap || parameter == Parameter::byte_overhead;
}

bool has_tolerance(Parameter parameter) {
  return parameter == Parameter::latency || parameter == Parameter::byte_gap;
}

/// What the study needs to know of the run. SimGrid may have to read its platform, so a child finds it.
Json describe_run(const Json& given, const std::filesystem::path& folder) {
  const RunConfig config = read_run_config(given, folder, {read_simgrid_xml});
  check_memory(plan_run(config));
  const Platform& platform = config.platform;
  const auto topology = platform.topology(2);
  const LinkCost link = topology->nodes() > 1 ? topology->path_cost(0, 1) : platform.node.memory;
  const Protocol& shortest = platform.mpi.protocols.front();
  const double message_s =
      shortest.send_overhead + shortest.latency.of(link.latency) + shortest.receive_overhead;
  Json run{{"workload", (*config.resolved)["workload"]["kind"]},
           {"platform", platform.name},
           {"ranks", config.workload->ranks()},
           {"steps", config.workload->steps()},
           {"engine", name_of(config.engine.engine.value_or(Engine::loggp))},
           {"message_s", rounded(message_s > 0 ? message_s : 1e-6, digits)},
           {"byte_s", platform.mpi.protocols.back().byte_gap.of(1 / link.bandwidth)},
           {"eager_limit", platform.mpi.eager_limit},
           {"adjust", platform.resolved->value("adjust", Json::object())}};
  const int ranks = config.workload->ranks();
  if (ranks <= platform.node.ranks && is_on_one_node(Machine(platform, ranks, config.placement))) {
    run["notes"].push_back(one_node_note);
  }
  return run;
}

class Study {
 public:
  explicit Study(const SensitivityRequest& request)
      : request_(&request),
        run_(ask_child([&] { return describe_run(request.config, request.folder); })),
        base_(request.config),
        folder_{.out = request.out} {
    // One engine for all cases, so that no curve has a step where `auto` would change its mind.
    base_["engine"] = run_["engine"];
    base_.erase("expect");
    if (request.stage == Stage::application) {
      base_.update({{"codec", {{"nrmse", 0.01}, {"preset", "fast"}}}, {"flush_every", 0}});
    }
    for (const Parameter parameter : chosen_parameters()) {
      for (int point = 1; point < request.points; ++point) {
        curves_[parameter].emplace(planned_amount(parameter, point), NAN);
      }
    }
  }

  Json conclude() {
    sweep();
    for (int round = 0; round < most_refinements && refine(); ++round) {
      sweep();
    }
    Json result{{"schema", sensitivity_version},
                {"of", request_->stage == Stage::application ? "application" : "compression"}};
    result.update(run_);
    result.erase("adjust");
    result["baseline_s"] = baseline_s_;
    result["scatter"] = scatter();
    result["parameters"] = ranked_parameters();
    if (curves_.contains(Parameter::latency)) {
      // A far smaller step could meet one of the jumps by which messages swap places in a queue.
      const double step = planned_amount(Parameter::latency, 1);
      result["finite_difference"] = {{"step_s", step},
                                     {"slope", curves_[Parameter::latency][step] * baseline_s_ / step}};
      Json on_loggp = base_;
      on_loggp.update({{"engine", "loggp"}, {"eager_sends", nullptr}});
      result["critical_path"] =
          critical_path_of_run(on_loggp, request_->folder, request_->stage, request_->out);
    }
    return result;
  }

  /// An earlier study in the folder stays whole until now.
  void publish(const Json& result) const {
    const StagedFolder staged(folder_.out);
    write_table(folder_.sweep, table_, staged.path());
    write_text(staged / sensitivity_name, to_text(result));
    if (request_->add_files) {
      request_->add_files(staged.path());
    }
    staged.publish(sensitivity_name);
  }

 private:
  std::vector<Parameter> chosen_parameters() const {
    std::vector<Parameter> chosen = request_->parameters;
    for (const ParameterName& names : request_->parameters.empty()
                                          ? std::span<const ParameterName>(parameter_names)
                                          : std::span<const ParameterName>()) {
      if (run_["engine"] != "smpi" ||
          (names.parameter != Parameter::receive_gap && names.parameter != Parameter::byte_overhead)) {
        chosen.push_back(names.parameter);
      }
    }
    return chosen;
  }

  /// Adding this much makes a short message, or a long one, take twice as long.
  double unit_of(Parameter parameter) const {
    return rounded(run_[is_per_byte(parameter) ? "byte_s" : "message_s"], digits);
  }

  /// A quarter of a unit, one, four and so on. The eager limit is not added to but set: to 0, 256, 2,048, ...
  double planned_amount(Parameter parameter, int point) const {
    if (parameter == Parameter::eager_limit) {
      return point == 1 ? 0 : std::min(256 * std::pow(8, point - 2), 0x1p30);
    }
    return rounded(unit_of(parameter) * std::pow(4, point - 2), digits);
  }

  Json variant_of(Parameter parameter, double amount) const {
    const std::string name(names_of(parameter).name);
    const std::string key = fmt::format("platform.adjust.{}", name);
    if (parameter == Parameter::eager_limit) {
      return {{"name", fmt::format("{} {}", name, amount)}, {key + ".times", 0}, {key + ".add", amount}};
    }
    const Options own(run_["adjust"].value(name, Json::object()), key, {});
    const double added = own.quantity("add", Dimension::time, {}, 0);
    return {{"name", fmt::format("{} +{}", name, amount)}, {key + ".add", added + amount}};
  }

  /// Runs what is new, since a sweep keeps its finished cases, and fills in the curves.
  void sweep() {
    Json variants = Json::array({{{"name", "none"}}});
    for (const auto& [parameter, curve] : curves_) {
      for (const auto& [amount, slowdown] : curve) {
        variants.push_back(variant_of(parameter, amount));
      }
    }
    folder_.sweep =
        read_sweep({{"base", base_}, {"vary", {{"change", {{"variants", variants}}}}}}, request_->folder);
    folder_.forecasts = forecaster_.of(folder_.sweep);
    run_cases(folder_, cases_of(Shard(), folder_.forecasts.cases),
              {.jobs = request_->jobs, .rerun = [&](const Case&) { return request_->command; }});
    table_ = read_table(folder_);
    auto row = table_.rows.begin();
    baseline_s_ = seconds_in(*row);
    if (baseline_s_ <= 0) {
      throw InputError("this run takes no time, so nothing can slow it by a share");
    }
    for (auto& [parameter, curve] : curves_) {
      for (auto& [amount, slowdown] : curve) {
        slowdown = seconds_in(*++row) / baseline_s_ - 1;
      }
    }
  }

  double seconds_in(const Json& row) const {
    if (row["status"] != "done") {
      throw Error("the case with the change {} failed: {}", row["change"].get<std::string>(),
                  row.value("message", ""));
    }
    return row[request_->stage == Stage::application ? "simulated.app_s" : "simulated.compress_s"];
  }

  double scatter() const {
    double most = 0;
    for (const auto& [parameter, curve] : curves_) {
      most = std::max(most, parameter == Parameter::eager_limit ? 0 : scatter_of(curve));
    }
    return most;
  }

  /// Those that stand clear of the scatter.
  std::vector<double> slowdowns_to_find(Parameter parameter) const {
    std::vector<double> slowdowns;
    std::ranges::copy_if(tolerated_slowdowns, std::back_inserter(slowdowns), [&](double slowdown) {
      return has_tolerance(parameter) && slowdown > 2 * scatter();
    });
    return slowdowns;
  }

  Tolerance tolerance(Parameter parameter, double slowdown) const {
    Curve curve = curves_.at(parameter);
    curve[0] = 0;
    return tolerance_of(curve, slowdown);
  }

  /// Returns whether it added a point.
  bool refine() {
    std::vector<std::pair<Parameter, double>> wanted;
    for (const auto& [parameter, curve] : curves_) {
      for (const double slowdown : slowdowns_to_find(parameter)) {
        if (const auto next = tolerance(parameter, slowdown).next;
            next && *next < (is_per_byte(parameter) ? 1e-3 : 10)) {
          wanted.emplace_back(parameter, rounded(*next, digits));
        }
      }
    }
    return std::ranges::count_if(wanted, [&](const auto& point) {
             return curves_[point.first].emplace(point.second, NAN).second;
           }) > 0;
  }

  Json describe(Parameter parameter) const {
    const bool is_limit = parameter == Parameter::eager_limit;
    Json json{{"name", names_of(parameter).name}, {"symbol", names_of(parameter).symbol}};
    if (!is_limit) {
      json.update(
          {{"unit_s", unit_of(parameter)}, {"slowdown", curves_.at(parameter).at(unit_of(parameter))}});
    }
    for (const auto& [amount, slowdown] : curves_.at(parameter)) {
      json["points"].push_back({{is_limit ? "bytes" : "added_s", amount}, {"slowdown", slowdown}});
    }
    if (has_tolerance(parameter)) {
      json["tolerated"] = Json::array();
    }
    for (const double slowdown : slowdowns_to_find(parameter)) {
      const Tolerance found = tolerance(parameter, slowdown);
      Json& entry =
          json["tolerated"].emplace_back(Json{{"slowdown", slowdown},
                                              {"added_s", found.at_least},
                                              {"at_most_s", found.at_most ? Json(*found.at_most) : Json()}});
      if (parameter == Parameter::byte_gap) {
        entry["bandwidth"] = 1 / (run_["byte_s"].get<double>() + found.at_least);
      }
    }
    return json;
  }

  /// By the slowdown at one unit, and where that is the same, at the next points. The eager limit has no unit
  /// and comes last.
  Json ranked_parameters() const {
    const auto slowdowns = [&](Parameter parameter) {
      std::vector<double> shares;
      for (int point = 2; parameter != Parameter::eager_limit && point < request_->points; ++point) {
        shares.push_back(curves_.at(parameter).at(planned_amount(parameter, point)));
      }
      return shares;
    };
    std::vector<Parameter> order;
    std::ranges::transform(curves_, std::back_inserter(order), [](const auto& entry) { return entry.first; });
    std::ranges::stable_sort(order, std::greater(), slowdowns);
    Json ranked = Json::array();
    std::ranges::transform(order, std::back_inserter(ranked),
                           [&](Parameter parameter) { return describe(parameter); });
    return ranked;
  }

  const SensitivityRequest* request_;
  Json run_;
  Json base_;
  Forecaster forecaster_;
  SweepFolder folder_;
  Table table_;
  std::map<Parameter, Curve> curves_;
  double baseline_s_ = 0;
};

}  // namespace

Json study_sensitivity(const SensitivityRequest& request) {
  Study study(request);
  Json result = study.conclude();
  study.publish(result);
  return result;
}

}  // namespace wavescale
