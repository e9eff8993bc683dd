#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include <wavescale/report/load/call_paths.hpp>
#include <wavescale/report/load/finding.hpp>
#include <wavescale/report/load/prediction_sections.hpp>

namespace wavescale::report {
namespace {

using run::PredictedPoint, run::Prediction;

constexpr std::size_t drawn_parts = 6;

std::string in_seconds(double seconds) {
  return show(seconds, Unit::seconds);
}

std::string off_by(double error) {
  return error == 0 ? "exactly"
                    : fmt::format("{} too {}", percent(std::abs(error)), error > 0 ? "high" : "low");
}

std::string tell_model(const Prediction& prediction) {
  const std::string unexplained =
      prediction.unexplained_calls == 0
          ? "Its rules explain all calls."
          : fmt::format("No rule explains {} of the calls, which took {} of the time.",
                        percent(prediction.unexplained_calls), percent(prediction.unexplained_time));
  return fmt::format("The model is {}, with a grid of {} that grows to {}, and {} scaling{}. {}",
                     prediction.model, prediction.recordings.back().grid, prediction.answer.grid,
                     prediction.scaling, prediction.scaling_assumed ? " as an assumption" : "", unexplained);
}

std::string tell_limit(const Prediction& prediction) {
  const std::string efficiency =
      fmt::format("Against {}, its efficiency is {}",
                  counted(static_cast<std::size_t>(prediction.curve.at(0).ranks), "rank"),
                  show(prediction.answer.efficiency));
  if (!prediction.limit) {
    return efficiency + ", and nothing alone costs a tenth of the time.";
  }
  const run::ScalingLimit& limit = *prediction.limit;
  return fmt::format(
      "{}. “{}” stops the scaling from {} on, and in the end takes {} beyond perfect scaling{}.", efficiency,
      short_name(limit.name), counted(static_cast<std::size_t>(limit.from_ranks), "rank"),
      in_seconds(limit.lost_s),
      limit.waits_for
          ? fmt::format(", mostly waiting for the slowest rank in “{}”", short_name(*limit.waits_for))
          : "");
}

std::string tell_imbalance(const run::RecordedImbalance& imbalance) {
  return fmt::format(
      "As recorded, the slowest rank lastingly works {} more than the mean, {}, and a rank's step has {} of "
      "noise.",
      percent(imbalance.lasting),
      imbalance.placed ? "which keeps its place in the grid" : "which may happen anywhere in the grid",
      percent(imbalance.noise));
}

std::string tell_measuring(const run::MeasuringCost& cost) {
  return fmt::format(
      "Recording it there would add about {}: {}{} to collect {} into {}, and {} to write a trace of {}.",
      percent(cost.overhead),
      std::isnan(cost.interception_s)
          ? ""
          : fmt::format("{} to intercept its calls, ", in_seconds(cost.interception_s)),
      in_seconds(cost.collecting_s), counted(cost.regions, "region"), show(cost.archive_bytes, Unit::bytes),
      in_seconds(cost.trace_s), show(cost.trace_bytes, Unit::bytes));
}

std::vector<Block> scaling_charts(const Prediction& prediction) {
  const Axis ranks{"ranks", Unit::none, Scale::log};
  const std::vector<Series> series{{"predicted"},
                                   {.name = "recorded, and replayed", .mark = Mark::points, .pattern = 1}};
  Chart time{"time",
             "Time against ranks",
             "The bars are the prediction's range, without the platform's own error.",
             ranks,
             {"time", Unit::seconds, prediction.scaling == "strong" ? Scale::log : Scale::automatic},
             series};
  Chart efficiency{"efficiency",
                   fmt::format("Efficiency of {} scaling", prediction.scaling),
                   "",
                   ranks,
                   {"efficiency", Unit::none, Scale::linear},
                   series};
  for (const PredictedPoint& point : prediction.curve) {
    const double ideal_s = point.efficiency * point.time_s;
    time.series[0].points.push_back(
        {1.0 * point.ranks, point.time_s, Range{point.low_s, point.high_s}, point.grid});
    efficiency.series[0].points.push_back({1.0 * point.ranks, point.efficiency,
                                           Range{ideal_s / point.high_s, ideal_s / point.low_s}, point.grid});
  }
  for (const run::RecordedPoint& point : prediction.recordings) {
    time.series[1].points.push_back({1.0 * point.ranks, point.time_s, {}, point.source});
    efficiency.series[1].points.push_back({1.0 * point.ranks, point.efficiency, {}, point.source});
  }
  return {time, efficiency};
}

/// The parts that have the largest share at any size.
Chart parts_chart(const Prediction& prediction) {
  std::vector<run::TimePart> shares;
  for (const PredictedPoint& point : prediction.curve) {
    std::ranges::transform(point.parts, std::back_inserter(shares), [&](const run::TimePart& part) {
      return run::TimePart{part.name, part.seconds / point.time_s};
    });
  }
  std::ranges::stable_sort(shares, std::greater(), &run::TimePart::seconds);
  Chart chart{.name = "parts",
              .title = "Where the time goes",
              .caption = "On the average rank. Time in a call is mostly waiting.",
              .x = {"ranks", Unit::none, Scale::log},
              .y = {"share of the time", Unit::percent, Scale::linear},
              .wide = true};
  std::vector<std::string> drawn;
  for (const auto& [name, share] : shares) {
    if (drawn.size() < drawn_parts && std::ranges::count(drawn, name) == 0) {
      drawn.push_back(name);
      Series& series = chart.series.emplace_back(Series{short_name(name)});
      for (const PredictedPoint& point : prediction.curve) {
        const auto part = std::ranges::find(point.parts, name, &run::TimePart::name);
        series.points.push_back(
            {1.0 * point.ranks, part != point.parts.end() ? part->seconds / point.time_s : NAN});
      }
    }
  }
  return chart;
}

Table laws_table(std::string title, std::string subject, std::span<const run::FittedLaw> laws) {
  Table table{.title = std::move(title),
              .columns = {{std::move(subject)},
                          {"law"},
                          {.heading = "share",
                           .unit = Unit::percent,
                           .meaning = "In the largest recording",
                           .bar = true},
                          {"factor", Unit::none, "Its value on the predicted grid"},
                          {"miss", Unit::percent, "Its largest error on a recording", 2}},
              .wide = true};
  for (const auto& [name, law, share, factor, miss] : laws) {
    table.rows.push_back({{short_name(name), law, share, factor, std::round(1e4 * miss) / 1e4}});
  }
  return table;
}

}  // namespace

std::string tell_check(const run::HeldOut& check) {
  return fmt::format(
      "From the other recordings it predicts {} for that of {}, whose replay takes {}: an error of {:+.1f}%. "
      "It predicts its messages {}, and their bytes {}.",
      in_seconds(check.predicted_s), counted(static_cast<std::size_t>(check.ranks), "rank"),
      in_seconds(check.replayed_s), 100 * check.error, off_by(check.messages_error),
      off_by(std::round(1e4 * check.bytes_error) / 1e4));
}

Page page_of_prediction(const run::Result& result) {
  const Prediction& prediction = result.prediction.value();
  if (prediction.curve.empty() || prediction.recordings.empty()) {
    throw InputError("the result is damaged: its prediction has no curve, or no recordings");
  }
  const PredictedPoint& answer = prediction.answer;
  Page page{
      .headline =
          fmt::format("On {} of {} the program takes {}, in a range of {} to {}{}",
                      counted(result.ranks, "rank"), result.machine ? result.machine->name : "the platform",
                      in_seconds(answer.time_s), in_seconds(answer.low_s), in_seconds(answer.high_s),
                      prediction.model == "regular" ? "" : ", by a statistical model"),
      .finding = {tell_limit(prediction), tell_model(prediction), tell_imbalance(prediction.imbalance),
                  tell_measuring(prediction.measuring)},
      .tiles = {{"Time", in_seconds(answer.time_s),
                 fmt::format("{} to {}", in_seconds(answer.low_s), in_seconds(answer.high_s))},
                {"Efficiency", show(answer.efficiency), fmt::format("of {} scaling", prediction.scaling)},
                {"Error when checked",
                 prediction.check ? fmt::format("{:+.1f}%", 100 * prediction.check->error) : "unknown",
                 "on the largest recording"},
                {"Cost of measuring", show(prediction.measuring.overhead, Unit::percent, 2),
                 "with all regions and a trace"}},
      .sections = {{.heading = "Scaling", .blocks = scaling_charts(prediction)},
                   {.heading = "The laws",
                    .paragraphs = {"P is the number of ranks, and p1, p2 and so on are the sides of their "
                                   "grid. Each law is 1 in the largest recording."},
                    .blocks = {laws_table("Computing on a rank", "region", prediction.time_laws)}}}};
  page.sections.front().blocks.emplace_back(parts_chart(prediction));
  if (!prediction.size_laws.empty()) {
    page.sections.back().blocks.emplace_back(
        laws_table("The size of a message", "call", prediction.size_laws));
  }
  if (prediction.check) {
    page.finding.insert(page.finding.begin(), tell_check(*prediction.check));
  }
  return page;
}

}  // namespace wavescale::report
