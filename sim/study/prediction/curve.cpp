#include <algorithm>
#include <cmath>
#include <numeric>

#include <wavescale/study/prediction/curve.hpp>

namespace wavescale::prediction {
namespace {

/// Two runs of one program differ by about the first, and the second stands in where there was no check.
constexpr double least_error = 0.05;
constexpr double unchecked_error = 0.15;
constexpr double notable_loss = 0.1;
constexpr std::size_t listed_parts = 24;

/// What perfect scaling would multiply the first point's times by.
double ideal_factor(const predict::Model& model, const Outcome& first, int ranks, std::uint32_t steps) {
  return model.scaling() == predict::Scaling::strong ? 1.0 * first.grid.ranks() / ranks
                                                     : 1.0 * steps / first.steps;
}

/// In the logarithm. The check's error is that of one hop between recordings. What chance explains of it adds
/// up as chance does, and the rest is a trend.
double margin_of(const predict::Model& model, const run::Prediction& prediction, int ranks) {
  const std::span<const predict::Evidence> evidence = model.evidence();
  const double hop = evidence.size() > 1
                         ? std::log(1.0 * model.grid().ranks() / evidence[evidence.size() - 2].grid.ranks())
                         : std::log(4);
  const double hops = std::max(std::log(1.0 * ranks / model.grid().ranks()) / hop, 1.0);
  const double error = prediction.check ? std::log1p(prediction.check->error) : unchecked_error;
  const double trend = std::sqrt(std::max(error * error - least_error * least_error, 0.0));
  return hops * trend + std::sqrt(hops) * least_error + std::log1p(prediction.unexplained_time);
}

run::PredictedPoint point_of(const predict::Predicted& target, const Outcome& outcome, const Outcome& first,
                             const run::Prediction& prediction) {
  const predict::Model& model = *target.model();
  const int ranks = outcome.grid.ranks();
  const double working =
      (std::reduce(outcome.excess_s.begin(), outcome.excess_s.end()) +
       std::reduce(outcome.part_s.begin(), outcome.part_s.begin() + std::ssize(outcome.excess_s))) /
      outcome.time_s;
  const auto reach = [&](double computing) {
    return std::hypot(margin_of(model, prediction, ranks),
                      std::log1p(std::min(working, 1.0) * (computing - 1)));
  };
  run::PredictedPoint point{ranks,
                            outcome.grid.text(),
                            outcome.steps,
                            outcome.time_s,
                            outcome.time_s * std::exp(-reach(outcome.rival_computing.first)),
                            outcome.time_s * std::exp(reach(outcome.rival_computing.second)),
                            first.time_s * ideal_factor(model, first, ranks, outcome.steps) / outcome.time_s};
  for (std::size_t part = 0; part < outcome.part_s.size(); ++part) {
    point.parts.push_back({target.parts()[part], outcome.part_s[part]});
  }
  std::ranges::stable_sort(point.parts, std::greater(), &run::TimePart::seconds);
  point.parts.resize(std::min(point.parts.size(), listed_parts));
  return point;
}

std::optional<run::ScalingLimit> limit_of(const predict::Predicted& target,
                                          std::span<const Outcome> outcomes) {
  const Outcome& first = outcomes.front();
  const auto losses = [&](const Outcome& outcome, std::vector<double> Outcome::* times) {
    const double factor = ideal_factor(*target.model(), first, outcome.grid.ranks(), outcome.steps);
    std::vector<double> lost = outcome.*times;
    std::ranges::transform(lost, first.*times, lost.begin(),
                           [&](double now, double before) { return now - factor * before; });
    return lost;
  };
  const std::vector<double> lost = losses(outcomes.back(), &Outcome::part_s);
  const auto worst = static_cast<std::size_t>(std::ranges::max_element(lost) - lost.begin());
  const auto is_notable = [&](const Outcome& outcome) {
    const std::vector<double> own = losses(outcome, &Outcome::part_s);
    return std::min(own[worst], std::reduce(own.begin(), own.end())) > notable_loss * outcome.time_s;
  };
  if (!is_notable(outcomes.back())) {
    return std::nullopt;
  }
  run::ScalingLimit limit{
      target.parts()[worst], {}, std::ranges::find_if(outcomes, is_notable)->grid.ranks(), lost[worst]};
  const std::vector<double> excess = losses(outcomes.back(), &Outcome::excess_s);
  if (const auto most = std::ranges::max_element(excess); worst >= excess.size() && *most > lost[worst] / 2) {
    limit.waits_for = target.parts()[static_cast<std::size_t>(most - excess.begin())];
  }
  return limit;
}

}  // namespace

std::vector<predict::Grid> grids_below(const predict::Model& model, const predict::Grid& target) {
  std::vector<predict::Grid> grids;
  for (const predict::Evidence& one : model.evidence()) {
    if (one.grid.ranks() < target.ranks() && model.suits(one.grid)) {
      grids.push_back(one.grid);
    }
  }
  // The last of them costs an eighth of the target at most.
  for (predict::Grid grid = model.grid();;) {
    const int times = grid.axes == 1 ? 4 : 2;
    for (std::size_t axis = 0; axis < grid.axes; ++axis) {
      grid.sides[axis] = std::min(grid.sides[axis] * times, std::max(target.sides[axis], grid.sides[axis]));
    }
    if (grid.ranks() > target.ranks() / (target.ranks() > 65'536 ? 8 : 2)) {
      return grids;
    }
    if (model.suits(grid)) {
      grids.push_back(grid);
    }
  }
}

void describe_curve(const predict::Predicted& target, std::span<const Outcome> outcomes,
                    std::span<const std::uint32_t> steps, run::Prediction& prediction) {
  const Outcome& first = outcomes.front();
  for (const Outcome& outcome : outcomes) {
    prediction.curve.push_back(point_of(target, outcome, first, prediction));
  }
  prediction.answer = prediction.curve.back();
  prediction.limit = limit_of(target, outcomes);
  for (std::size_t at = 0; run::RecordedPoint & point : prediction.recordings) {
    point.efficiency =
        first.time_s * ideal_factor(*target.model(), first, point.ranks, steps[at++]) / point.time_s;
  }
}

}  // namespace wavescale::prediction
