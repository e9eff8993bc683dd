#include <nlohmann/json.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/study/prediction/curve.hpp>
#include <wavescale/study/prediction/measuring.hpp>
#include <wavescale/study/prediction/prediction.hpp>
#include <wavescale/trace/format.hpp>

namespace wavescale::prediction {
namespace {

using predict::Grid, predict::Model;

constexpr std::size_t listed_sizes = 16;
constexpr double trace_time_error = 0.01;
/// The runs that find what a region costs need tiles of the full height, or nearly.
constexpr int least_small_ranks = 1000;

std::string name_of(predict::Scaling scaling) {
  return std::string(predict::scaling_names.at(static_cast<std::size_t>(scaling)));
}

double error_of(double predicted, double real) {
  return predicted == real ? 0 : predicted / real - 1;
}

/// A lone other recording needs a scaling, and gets that of all.
run::HeldOut hold_out(Stage& stage, double replayed_s, std::vector<std::string>& notes) {
  const Model& all = *stage.target().model();
  const std::span<const predict::Evidence> others = all.evidence().first(all.evidence().size() - 1);
  const auto model =
      std::make_shared<const Model>(std::vector(others.begin(), others.end()),
                                    others.size() == 1 ? std::optional(all.scaling()) : all.assumed());
  const std::optional<Grid> grid =
      model->suits(all.grid()) ? all.grid() : model->grid_for(all.grid().ranks());
  if (!grid) {
    throw InputError("the peers on {} do not carry over to {}", model->grid().text(), all.grid().text());
  }
  const bool follows_steps = all.steps_on(model->grid()) != all.base().steps && model->base().steps > 2;
  const Outcome outcome =
      stage.simulate(model, *grid, follows_steps ? all.base().steps : model->base().steps);
  if (others.size() == 1 && !all.assumed()) {
    notes.push_back(fmt::format("with two recordings no law can be checked, so the check assumes {} scaling",
                                name_of(all.scaling())));
  }
  if (model->guesses_walls(*grid)) {
    notes.push_back(
        fmt::format("the check learns from a grid of {}, which has no inner ranks along some axis",
                    model->grid().text()));
  }
  return {grid->ranks(),
          replayed_s,
          outcome.time_s,
          error_of(outcome.time_s, replayed_s),
          error_of(outcome.sent.calls, all.base().messages.calls),
          error_of(outcome.sent.bytes, all.base().messages.bytes)};
}

void check(Stage& stage, run::Prediction& prediction, std::vector<std::string>& notes) {
  try {
    if (prediction.recordings.size() == 1) {
      throw InputError("there is only one recording");
    }
    prediction.check = hold_out(stage, prediction.recordings.back().time_s, notes);
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    notes.push_back(fmt::format("the prediction is not checked, so its range is a guess: {}",
                                cause.substr(0, cause.find('\n'))));
  }
}

run::FittedLaw describe(std::string name, const predict::Fit& fit, double share, const Model& model,
                        const Grid& target) {
  return {std::move(name), fit.law.text(model.grid()), share, fit.law(target) / fit.law(model.grid()),
          fit.miss};
}

std::vector<run::FittedLaw> size_laws(const Model& model, const Grid& target) {
  std::vector<run::FittedLaw> laws;
  double all_bytes = 0;
  for (std::size_t number = 0; const predict::SizeClass& sizes : model.scripts().sizes) {
    const double bytes = volume_of(sizes, model.evidence().back()).bytes;
    if (const predict::Fit& fit = model.size_laws()[number++]; bytes > 0) {
      const predict::CallSite& site = sizes.sites.front();
      const run::FittedLaw law = describe(
          site.name.empty() ? trace::name_of(site.call, site.mode) : site.name, fit, 0, model, target);
      const auto same = std::ranges::find_if(
          laws, [&](const run::FittedLaw& other) { return other.name == law.name && other.law == law.law; });
      (same != laws.end() ? *same : laws.emplace_back(law)).share += bytes;
      all_bytes += bytes;
    }
  }
  std::ranges::stable_sort(laws, std::greater(), &run::FittedLaw::share);
  laws.resize(std::min(laws.size(), listed_sizes));
  std::ranges::for_each(laws, [&](run::FittedLaw& law) { law.share /= all_bytes; });
  return laws;
}

run::Prediction describe(const Model& model, const Grid& target) {
  const predict::Imbalance& imbalance = model.imbalance();
  run::Prediction prediction{.model = model.classes().tiles ? "statistical" : "regular",
                             .scaling = name_of(model.scaling()),
                             .scaling_assumed = model.assumed().has_value(),
                             .unexplained_calls = model.unexplained_calls(),
                             .unexplained_time = model.unexplained_time(),
                             .size_laws = size_laws(model, target),
                             .imbalance = {imbalance.lasting(), imbalance.noise(), imbalance.is_placed()}};
  for (const auto& [name, fit, share, of_root] : model.time_laws()) {
    if (share > 0) {
      prediction.time_laws.push_back(describe(name, fit, share, model, target));
    }
  }
  return prediction;
}

}  // namespace

run::Result predict(run::Request& request, const std::filesystem::path& folder, bool writes_trace,
                    const std::function<void(const run::HeldOut&)>& checked) {
  const run::Plan plan = run::plan_run(request);
  run::check_memory(plan);
  Stage stage(request);
  const predict::Predicted& target = stage.target();
  const Model& model = *target.model();
  const Grid& grid = target.program().grid();
  run::Prediction prediction = describe(model, grid);
  for (const auto& [recording, its_grid] : model.evidence()) {
    prediction.recordings.push_back(
        {recording->source.string(), recording->ranks(), its_grid.text(), stage.replay(*recording)});
  }
  std::vector<std::string> notes;
  check(stage, prediction, notes);
  if (prediction.check && checked) {
    checked(*prediction.check);
  }

  // Steps that were given hold for the whole curve.
  const bool is_given = model.steps_on(grid) != target.program().steps();
  const auto steps_on = [&](const Grid& other) {
    return is_given ? target.program().steps()
                    : std::max(*model.steps_on(other), std::min(model.base().steps, 2U));
  };
  std::vector<std::uint32_t> recorded_steps;
  for (std::size_t at = 0; const auto& [recording, its_grid] : model.evidence()) {
    recorded_steps.push_back(steps_on(its_grid));
    prediction.recordings[at++].time_s *=
        is_given ? 1.0 * recorded_steps.back() / model.steps_on(its_grid).value_or(recording->steps) : 1;
  }
  std::vector<Outcome> outcomes;
  Grid small = grid;
  for (const Grid& below : grids_below(model, grid)) {
    try {
      outcomes.push_back(stage.simulate(target.model(), below, steps_on(below)));
    } catch (const engine::Deadlock&) {
      // On fewer ranks than were recorded, different peers may be one.
      if (below.ranks() >= model.grid().ranks()) {
        throw InputError(
            "the rules that were found on {} give a program that deadlocks on {}, so it cannot be predicted",
            model.grid().text(), below.text());
      }
    }
    small = below.ranks() >= least_small_ranks && below.ranks() < small.ranks() ? below : small;
  }
  std::optional<std::uint64_t> trace_bytes;
  if (writes_trace) {
    const double speed =
        target.settings().replay.recorded_core_speed + model.base().trace.header.core_speed > 0
            ? request.platform.node.core_speed
            : 0;
    trace::write_trace(trace_of(target.program(), {trace_time_error, speed}), folder / run::trace_name);
    trace_bytes = std::filesystem::file_size(folder / run::trace_name);
  }

  run::place(request);
  run::Result result = run::Simulation(request, plan).perform(folder);
  outcomes.push_back(outcome_of(target, result.simulated.app_s));
  describe_curve(target, outcomes, recorded_steps, prediction);
  prediction.messages = static_cast<std::uint64_t>(outcomes.back().sent.calls);
  prediction.bytes = outcomes.back().sent.bytes;
  prediction.measuring = cost_of_measuring(stage, result, small, folder / "small");
  result.prediction = std::move(prediction);
  result.data.trace_bytes = trace_bytes;
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  result.host.usage = host::host_usage();
  write_text(folder / run::result_name, fields::text_of(result));
  return result;
}

}  // namespace wavescale::prediction
